import io
from gettext import GNUTranslations

from babel.messages.extract import extract_python
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation.template import templatize

from tests.seconded.installing import ROOT, SOURCES

FOLDER = settings.LOCALE_PATHS[0] / "zh_Hans" / "LC_MESSAGES"
MARKERS = {"_", *(f"{kind}gettext{lazy}" for kind in ("", "n", "p", "np") for lazy in ("", "_lazy"))}


def test_every_message_is_translated_and_the_compiled_catalogue_is_up_to_date():
    with (FOLDER / "django.po").open("rb") as source, (FOLDER / "django.mo").open("rb") as compiled:
        messages, shipped = [each for each in read_po(source) if each.id], GNUTranslations(compiled)

    def as_shipped(message):
        if message.pluralizable:
            return shipped.ngettext(*message.id, 2)
        return shipped.pgettext(message.context, message.id) if message.context else shipped.gettext(message.id)

    written = [each.string[0] if each.pluralizable else each.string for each in messages]
    assert all(written)
    assert not any(each.fuzzy for each in messages)
    assert [as_shipped(each) for each in messages] == written


def test_every_marked_string_is_in_the_catalogue():
    sources = [path.read_text("utf-8") for app in SOURCES for path in (ROOT / app).rglob("*.py")]
    templates = [templatize(path.read_text("utf-8")) for path in (ROOT / "templates").rglob("*.*")]
    sources += ["\n".join(map(str.strip, each.splitlines())) for each in templates]
    with (FOLDER / "django.po").open("rb") as source:
        known = {each.id[0] if each.pluralizable else each.id for each in read_po(source)}

    marked = {text for source in sources for text in strings_marked_in(source)}

    assert len(marked) > 1000
    assert marked - known == set()


def strings_marked_in(source):
    for _line, name, arguments, _comments in extract_python(io.BytesIO(source.encode()), MARKERS, (), {}):
        if text := (arguments if isinstance(arguments, tuple) else [arguments])["pgettext" in name]:
            yield text


def test_an_error_comes_in_the_callers_language(agent):
    response = agent.send("POST", "/memories", {"text": " "}, headers={"Accept-Language": "zh-CN"})

    assert "不能为空" in response.json()["detail"]

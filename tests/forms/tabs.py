"""A browser's tab without the browser: it sends what a page's forms hold, as Chromium would."""

from dataclasses import dataclass, replace
from urllib.parse import urldefrag, urlencode, urljoin

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

ORIGIN = "http://testserver"


@dataclass
class Form:
    """As it was when a button was pressed."""

    tab: "Tab"
    page: str
    action: str
    fields: dict
    controls: list

    def send(self, **headers):
        headers = {"Origin": ORIGIN, "Referer": ORIGIN + self.page, "Sec-Fetch-Site": "same-origin", **headers}
        if "file" in self.fields:
            file = SimpleUploadedFile("notes.md", self.fields["file"][0].encode())
            return self.tab.browser.post(self.action, self.fields | {"file": file}, headers=headers)
        body = urlencode(self.fields, doseq=True).replace("%0A", "%0D%0A")
        return self.tab.browser.post(self.action, body, "application/x-www-form-urlencoded", headers=headers)

    def typing(self, typed):
        fields = self.fields | {name: value if isinstance(value, list) else [value] for name, value in typed.items()}
        return replace(self, fields={name: values for name, values in fields.items() if values != [None]})


class Tab:
    def __init__(self, person, path, browser=None):
        """`person` is a `Caller`, or None for a guest."""
        self.browser = browser or Client(enforce_csrf_checks=True)
        if person:
            self.browser.force_login(person.member.user)
        self.open(path)

    def beside(self, path=None):
        """Another tab of the same browser."""
        return Tab(None, path or self.path, self.browser)

    def open(self, path):
        return self.show(self.browser.get(path), path)

    def show(self, response, path):
        if response.status_code == 302:
            return self.open(urldefrag(response["Location"]).url)
        self.path, self.response, self.status = path, response, response.status_code
        self.page = BeautifulSoup(b"" if response.streaming else response.content, "html.parser")
        return self

    @property
    def text(self):
        return " ".join(self.page.main.get_text(" ").split())

    def words(self, selector):
        return [" ".join(each.get_text().split()) for each in self.page.select(selector)]

    def value(self, name):
        return _values(self.page.select(f"main [name='{name}']")).get(name, [""])[0]

    def form(self, label, typed=None, within="body"):
        """The form of the first button with this label. Typing None unticks."""
        buttons = self.page.select(f"{within} button")
        button = next((each for each in buttons if label == " ".join(each.get_text().split())), None)
        assert button, f"{self.path} has no “{label}”: {self.text}"
        form = self.form_of(button)
        assert set(typed or ()) <= {each["name"] for each in form.controls}, typed
        return form.typing(typed or {})

    @property
    def forms(self):
        """One for each button."""
        return list(map(self.form_of, self.page.select("main :is(form[method=post] button, button[form]):not([type])")))

    def form_of(self, button):
        form = self.page.find(id=button["form"]) if button.has_attr("form") else button.find_parent("form")
        controls = form.select("input[name], textarea[name], select[name]")
        controls += self.page.select(f"input[form='{form['id']}']") if form.has_attr("id") else []
        fields = _values(controls) | ({button["name"]: [button.get("value", "")]} if button.has_attr("name") else {})
        action = urldefrag(urljoin(self.path, button.get("formaction") or form.get("action", ""))).url
        return Form(self, self.path, action, fields, controls)

    def press(self, label, typed=None, within="body"):
        return self.send(self.form(label, typed, within))

    def send(self, form):
        return self.show(form.send(), form.action)


def _values(controls):
    found = {}
    for each in controls:
        if each.name == "select":
            value = (each.select_one("option[selected]") or each.select_one("option"))["value"]
        elif each.name == "textarea":
            value = each.get_text().removeprefix("\n")
        elif each.get("type") in ("checkbox", "radio"):
            value = each.get("value", "on") if each.has_attr("checked") else None
        else:
            value = each.get("value", "")
        if value is not None and each.get("type") != "file":
            found.setdefault(each["name"], []).append(value)
    return found


def shown_for(browser, page, typed):
    """What the page's form for these fields says that it showed."""

    def fit(form):
        offered = {(each["name"], each.get("value")) for each in form.select("[name]")}
        return sum((name in dict(offered)) + ((name, str(value)) in offered) for name, value in typed.items())

    forms = BeautifulSoup(browser.get(page).content, "html.parser").select("form:has([name=shown])")
    return max(reversed(forms), key=fit).select_one("[name=shown]")["value"] if forms else ""


def saved(browser, page, typed, to=None):
    return browser.post(to or page, typed | {"shown": shown_for(browser, page, typed)})

"""The words in which people report that something is wrong."""

from language.phrases import Text, phrases

_PROBLEM = phrases(
    r"fail(?:s|ed|ing)|crash(?:es|ed|ing)|broken|hang(?:s|ing)|stuck|tim(?:es|ed|ing) out|deadlock(?:s|ed|ing)",
    r"\w*errors?|\w*exceptions?|timeouts?|dies|(?:runs?|ran|running) out of|slow|down|lagging|keeps? \w+ing",
    r"(?:doesn't|does not|won't|isn't|is not|can't|cannot|stopped) (?:work|start|connect|build|load|respond)\w*",
    r"报错|出错|失败|崩溃|挂了|卡住|卡死|超时|死锁|起不来|连不上|打不开|不工作|不生效|很慢|太慢|变慢|一直",
)


def reports_trouble(text: str) -> bool:
    return bool(Text(text).first(_PROBLEM))

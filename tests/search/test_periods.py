from datetime import date

import pytest

from search.periods import period_in

TODAY = date(2027, 3, 10)


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what broke on 2026-05-07?", "2026-05-07", "2026-05-07"),
        ("what broke on 7th of May, 2026?", "2026-05-07", "2026-05-07"),
        ("what broke on May 7, 2026", "2026-05-07", "2026-05-07"),
        ("2026年5月7日出了什么问题", "2026-05-07", "2026-05-07"),
        ("the outage of February 2024", "2024-02-01", "2024-02-29"),
        ("２０２６年５月的故障", "2026-05-01", "2026-05-31"),
        ("incidents in 2025", "2025-01-01", "2025-12-31"),
        ("what did we change yesterday", "2027-03-09", "2027-03-09"),
        ("上周改了什么", "2027-03-01", "2027-03-07"),
        ("last month's deploys", "2027-02-01", "2027-02-28"),
        ("what did we decide 3 days ago?", "2027-03-07", "2027-03-07"),
        ("the release two weeks ago", "2027-02-22", "2027-02-28"),
        ("what broke last Friday", "2027-03-05", "2027-03-05"),
        ("alerts in the past 5 days", "2027-03-05", "2027-03-10"),
        ("前天的故障", "2027-03-08", "2027-03-08"),
        ("十二天前改了什么", "2027-02-26", "2027-02-26"),
        ("上週三的會議", "2027-03-03", "2027-03-03"),
        ("最近三天的告警", "2027-03-07", "2027-03-10"),
    ],
)
def test_the_period_that_a_question_names(question, first, last):
    period = period_in(question, TODAY)

    assert (str(period.first), str(period.last), period.in_any_year) == (first, last, False)


@pytest.mark.parametrize(
    "question",
    ["may I restart it", "we sat on it", "每周三备份", "use a 2048 bit key", "MySQL 8.0.36", "13月", "port 2019"],
)
def test_what_only_looks_like_a_date_is_none(question):
    assert period_in(question, TODAY) is None


def test_a_month_with_no_year_is_that_month_of_any_year():
    period = period_in("what happened in February", TODAY)

    assert [period.days_from(day) for day in (date(2024, 2, 29), date(2019, 1, 30), date(2026, 3, 3))] == [0, -2, 3]

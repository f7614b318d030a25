"""sc.csv, sc.json, sc.date and sc.during, against Python's own readers and time zones."""

import csv
import datetime
import io
import json
import random
import zoneinfo

import pytest

from harness import run_scene

HEADER = ["name", "price", "note"]
ROWS = [["Thé vert", "2,50", 'say "hi"; twice'], ["Cake", "4.00", "two\nlines, here"], ["東京", "", "|"]]


def lua(folder, source, **options):
    scene = folder / "main.lua"
    scene.write_text('local sc = require "scenecast"\n' + source, "utf-8")
    return run_scene(scene, **options)


def read_csv(folder, data, options="{}"):
    """Returns the rows, or the message of the error."""
    (folder / "Menü 1.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    result = lua(folder, f'print(sc.json.encode((sc.csv.read("menü 1.csv", {options}))))')
    return json.loads(result.stdout) if result.returncode == 0 else result.stderr


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


CLEAN = saved([HEADER, *ROWS])
SAVED_FORMS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "semicolons": saved([HEADER, *ROWS], delimiter=";"),
    "tabs": saved([HEADER, *ROWS], delimiter="\t"),
    "all quoted": saved([HEADER, *ROWS], delimiter=";", quoting=csv.QUOTE_ALL),
    "declared separator": "sep=;\n" + saved([HEADER, *ROWS], delimiter=";"),
    "empty rows": saved([[], HEADER, ["", "", ""], ROWS[0], [], [" ", "\xa0"], *ROWS[1:], ["", "", ""], []]),
    "title": "Menu, summer\n\n" + saved([HEADER, *ROWS], delimiter=";"),
    "padded titles": saved([["Menu", "", ""], ["Saved:", "2027-01-04", ""], ["", "", ""], HEADER, *ROWS]),
    "spaces round names": saved([[" name", "price\xa0", " note "], *ROWS], quoting=csv.QUOTE_ALL),
    "markdown fence": f"```csv\n{CLEAN}```\n",
    "empty columns": saved([["", *row, "", ""] for row in (HEADER, *ROWS)]),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_csv_as_people_save_it_gives_the_same_rows(tmp_path, form):
    assert read_csv(tmp_path, SAVED_FORMS[form]) == [dict(zip(HEADER, row)) for row in ROWS]


@pytest.mark.parametrize("text, options, rows", [
    ("a;b\nx;1,5\ny;2,5\n", "{}", [{"a": "x", "b": "1,5"}, {"a": "y", "b": "2,5"}]),
    ("note\none; two\nthree\nfour\n", "{}", [{"note": "one; two"}, {"note": "three"}, {"note": "four"}]),
    ('size,b\n5" disk,1\n7,2\n', "{}", [{"size": '5" disk', "b": "1"}, {"size": "7", "b": "2"}]),
    ("a,b,c\n1\n1,2,3\n", "{}", [{"a": "1", "b": "", "c": ""}, {"a": "1", "b": "2", "c": "3"}]),
    ("a,b\n", "{}", []),
    ("\n", "{}", []),
    ("1,2\n3,4\n", "{ header = false }", [["1", "2"], ["3", "4"]]),
    ("1,2\n", "{ header = { 'x', 'y' } }", [{"x": "1", "y": "2"}]),
    ("Title\n\nname\nAda\n", "{ header = 3 }", [{"name": "Ada"}]),
    ("a;b,c\n1;2,3\n", "{ separator = ';' }", [{"a": "1", "b,c": "2,3"}]),
    ("né,b\né,€\n".encode("cp1252"), "{ encoding = 'windows-1252' }", [{"né": "é", "b": "€"}]),
    ("né\tb\r\né\t€\r\n".encode("utf-16"), "{ encoding = 'utf-16' }", [{"né": "é", "b": "€"}]),
])
def test_csv_rows(tmp_path, text, options, rows):
    assert read_csv(tmp_path, text, options) == rows


@pytest.mark.parametrize("text, options, message", [
    ("a;b,c\n1;2,3\n", "{}", "may be separated by ',' or by ';'; say which with the option separator"),
    ("a,b\n1,2\n3,4,5\n", "{}", "row 3 has 3 cells, but the header has 2"),
    ("name\nAda\nBob\nSmith, John\n", "{}", "row 4 has 2 cells, but the header has 1"),
    ("price\n1,5\n2,5\n", "{}", "row 1 may be a title"),
    ("Title\n\nname\nAda\n", "{}", "row 1 may be the header or a title"),
    ("a,b,,d\n1,2,3,4\n5,6,7,8\n", "{}", "column 3 has values, but no name in row 1"),
    ('a,b\n1,2\n3,"four\n5,6\n', "{}", "row 3: a cell's opening quote is never closed"),
    ('a,b\n"one" two,2\n3,"4"\n', "{}", "row 2: a cell goes on after its closing quote"),
    ("a,b,a\n1,2,3\n", "{}", "columns 1 and 3 are both named 'a'"),
    ("né,b\n1,2\n".encode("cp1252"), "{}", "the option encoding"),
    ("a,b\n1,2\n".encode("utf-16"), "{}", "the option encoding"),
    ("", "{}", "it is empty"),
    ("\n<!DOCTYPE html>\n<p>Sign in, please", "{}", "it is a web page"),
    (b"PK\3\4", "{}", "it is a workbook"),
    ("a,b\n", "{ encoding = 'klingon' }", "no encoding named 'klingon'"),
    ("a,b\n", "{ header = 5 }", "row 5 is empty"),
    ("," * 2_000_001, "{}", "more than 2000000 cells"),
], ids=lambda value: str(value)[:20])
def test_a_csv_that_cannot_be_read_names_the_file_and_the_cause(tmp_path, text, options, message):
    error = read_csv(tmp_path, text, options)
    assert "main.lua:2: menü 1.csv: " in error and message in error, error


def test_random_tables_survive_any_separator(tmp_path):
    chance = random.Random(1)
    tables = []
    for index in range(200):
        names = [f"n{column}" for column in range(chance.randint(2, 6))]
        rows = [[f"r{''.join(chance.choices(',;|ab1 ' + chr(34) + chr(10), k=chance.randint(0, 4)))}z" for _ in names]
                for _ in range(chance.randint(1, 8))]
        (tmp_path / f"{index}.csv").write_text(saved([names, *rows], delimiter=chance.choice(",;\t")))
        tables.append([dict(zip(names, row)) for row in rows])
    result = lua(tmp_path, 'for i = 0, 199 do print(sc.json.encode((sc.csv.read(i .. ".csv")))) end')
    assert [json.loads(line) for line in result.stdout.splitlines()] == tables, result.stderr


def test_python_reads_what_is_encoded_and_no_cell_is_a_formula(tmp_path):
    (tmp_path / "rows.csv").write_text(CLEAN, "utf-8")
    result = lua(tmp_path, r'''
        local rows, names = sc.csv.read "rows.csv"
        print(sc.json.encode(sc.csv.encode(rows, { header = names })))
        print(sc.json.encode(sc.csv.encode({ { "=1+1", " @a", "-2,5", -3, true, nil, "+a" } },
          { separator = ";", bom = false })))
        print(select(2, pcall(sc.csv.encode, rows)))
        print(select(2, pcall(sc.csv.encode, { { 1, {} } })))''')
    named, listed, no_header, wrong_cell = result.stdout.splitlines()
    assert json.loads(named)[0] == "\ufeff" and list(csv.reader(io.StringIO(json.loads(named)[1:]))) == [HEADER, *ROWS]
    assert json.loads(listed) == """'=1+1;' @a;"-2,5";-3;true;;'+a\r\n"""
    assert "the option header" in no_header and "row 1, column 2" in wrong_cell


@pytest.mark.parametrize("separator", ",;\t")
def test_no_formula_appears_when_a_spreadsheet_expects_another_separator(tmp_path, separator):
    result = lua(tmp_path, r'''
        local row = { "Ann", "a;=1+1;b", "a,@b,c", "a\t+b\tc", "a\n=2+2\nb", 'a;"=3', 0 / 0, -math.huge, -1e100 }
        print(sc.json.encode(sc.csv.encode({ row }, { bom = false })))''')
    rows = list(csv.reader(io.StringIO(json.loads(result.stdout)), delimiter=separator))
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@")) and cell != "-1e+100"] == []
    if separator == ",":
        assert rows[0][1:3] == ["a;'=1+1;b", "a,@b,c"] and rows[0][-2:] == ["'-inf", "-1e+100"]


@pytest.mark.parametrize("text, advice", [
    ("<html>", "a web page"), ("Closed today", "needs double quotes"), ("[1, NaN]", "no NaN"), ("```json", "fence")])
def test_text_that_is_not_json_gets_advice(tmp_path, text, advice):
    assert advice in lua(tmp_path, f'sc.json.decode "{text}"').stderr


def test_json_and_the_shapes_that_the_store_takes(tmp_path):
    result = lua(tmp_path, r'''
        assert(sc.json.decode('\xef\xbb\xbf {"a": [1, 2.5, "é"]}\r\n').a[3] == "é" and sc.json.decode "null" == nil)
        for _, key in ipairs { 20, 50, 5000, 0, -7, math.maxinteger, math.mininteger } do
          sc.store.set("shape/" .. key, { nested = { [1] = 1, [key] = 2 } })
          local back = sc.store.get("shape/" .. key).nested
          assert(back[1] == 1 and back[key] == 2 and next(back, next(back, (next(back)))) == nil, key)
        end
        sc.store.set("shape/0", nil)
        print(sc.json.encode { [1] = 1, [3] = 2 }, sc.json.encode { [5000] = true })
        print(select(2, pcall(sc.json.decode, '{\n"a": 1,}')))
        sc.after(0, function()
          sc.store.set("other", 1)
          print(#sc.store.keys(), table.concat(sc.store.keys "shape/5", " "))
        end)
        print(#sc.store.keys())''', ticks=3)
    assert result.stdout.splitlines() == [
        '[1,null,2]\t{"$sparse_list":{"5000":true}}',
        "not valid JSON at line 2, column 8: string or '}' expected near '}'; JSON allows no comma after the last item",
        "6", "7\tshape/50 shape/5000"], result.stderr


ZONES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago", "UTC",
         "Africa/Casablanca", "Pacific/Kiritimati", "America/St_Johns"]


def test_dates_match_python_across_daylight_saving(tmp_path):
    chance = random.Random(2)
    changes = [1806195600, 1824944400, 1805007600, 1825567200]  # Europe's and America's, in 2027
    times = [change + step for change in changes for step in (-3601, -1, 0, 1, 3600)]
    times += [chance.randint(0, 2_500_000_000) for _ in range(300)]
    pattern = "%Y-%m-%d %a %H:%M:%S %z %Z %%z"
    result = lua(tmp_path, f'''
        for _, zone in ipairs(sc.json.decode '{json.dumps(ZONES)}') do
          for _, time in ipairs(sc.json.decode '{json.dumps(times)}') do print(sc.date("{pattern}", time, zone)) end
        end''')
    moments = [datetime.datetime.fromtimestamp(time, zoneinfo.ZoneInfo(zone)) for zone in ZONES for time in times]
    assert result.stdout.splitlines() == [moment.strftime(pattern) for moment in moments], result.stderr


def berlin(text, fold=0):
    moment = datetime.datetime.fromisoformat(text).replace(tzinfo=zoneinfo.ZoneInfo("Europe/Berlin"), fold=fold)
    return int(moment.timestamp())


def test_times_are_read_as_feeds_and_spreadsheets_write_them(tmp_path):
    evening = berlin("2027-07-09 18:30")
    times = {"2027-07-09 18:30": evening, " 2027/7/9 6:30\u202fPM ": evening, "2027-07-09T18:30": evening,
             "2027-07-09T16:30Z": evening, "2027-07-09 12:30:00.5-04:00": evening + 0.5,
             "2027-01-04": berlin("2027-01-04 00:00"), "2027-03-28 24:00": berlin("2027-03-29 00:00"),
             "2027-03-28 02:30": berlin("2027-03-28 03:00"), "2027-10-31 02:30": berlin("2027-10-31 02:30", fold=1)}
    result = lua(tmp_path, "".join(f'print(sc.parse_time("{text}", "Europe/Berlin"))' for text in times) + """
        assert(sc.date("%-d/%-m %-I:%M %P|%k|%%-d", 1799049900, "Europe/Berlin") == "4/1 9:05 am| 9|%-d")
        assert(sc.parse_time("2027-10-31 01:30", "Europe/Dublin") == sc.parse_time "2027-10-31T01:30Z")""")
    assert (result.stdout.split(), result.stderr) == ([str(time) for time in times.values()], "")


SCHEDULES = [
    ('days = "Mon. to Tue. and Fridays", from = "6.30 a.m.", to = "noon", start = "2027/01/04", finish = " "',
     ["2027-01-04 06:30", "2027-01-05 11:59", "2027-01-08 07:00"], ["2027-01-01 07:00", "2027-01-06 07:00"]),
    ('days = "every\xa0day", from = "18h30", to = ""', ["2027-01-03 18:30", "2027-01-04 23:59"], ["2027-01-04 18:29"]),
    ('days = "sat/sun & wed"', ["2027-01-02 00:00", "2027-01-03 00:00", "2027-01-06 00:00"], ["2027-01-04 00:00"]),
    ('days = "mon-fri", from = "09:00", to = "17:30"',
     ["2027-01-04 09:00", "2027-07-09 17:29:59"], ["2027-01-04 08:59:59", "2027-07-09 17:30", "2027-01-09 12:00"]),
    ('days = "Fri", from = "10 pm", to = "2:00"',
     ["2027-01-08 22:00", "2027-01-09 01:59"], ["2027-01-08 01:00", "2027-01-09 02:00", "2027-01-09 23:00"]),
    ('days = "Sat – monday; wed"', ["2027-01-03 00:00", "2027-01-04 23:59", "2027-01-06 12:00"], ["2027-01-05 00:00"]),
    ('start = "2027-01-04", finish = "2027-01-05", from = "23:00", to = "01:00"',
     ["2027-01-04 23:00", "2027-01-06 00:30"], ["2027-01-04 00:30", "2027-01-06 23:30"]),
    ('days = "sun", from = "01:30", to = "03:30"', ["2027-03-28 03:00", "2027-10-31 02:30"], ["2027-03-28 03:30"]),
    ('days = "weekends", from = "06:00", to = "06:00"', ["2027-01-04 05:59"], ["2027-01-02 05:59"]),
    ('from = "18:00", to = "24:00"', ["2027-01-04 23:59:59"], ["2027-01-05 00:00"]),
    ('to = "00:00", from = "18:00"', ["2027-01-04 23:59:59"], ["2027-01-05 00:00"]),
]


def test_schedules(tmp_path):
    checks = [f'assert(sc.during({{ {schedule}, zone = "europe/berlin" }}, {berlin(time, fold)}) == {wanted}, "{time}")'
              for schedule, inside, outside in SCHEDULES for fold in (0, 1)
              for wanted, times in (("true", inside), ("false", outside)) for time in times]
    result = lua(tmp_path, "\n".join(checks) + '''
        assert(sc.during {} and sc.date("*t", 1814400000.5, "Europe/Berlin").isdst and sc.date("!%H", 7200) == "02")
        assert(sc.date("%c %z", 1814400000) == os.date("%c %z", 1814400000))''')
    assert result.returncode == 0, result.stderr


def test_an_unknown_zone_day_time_or_date_is_an_error(tmp_path):
    mistakes = {
        'sc.date("%H", 0, "Tokyo")': "no time zone named 'Tokyo'; did you mean 'Asia/Tokyo'?",
        'sc.date("%H", 0, "Europe/Berlln")': "did you mean 'Europe/Berlin'?",
        'sc.date("%H", 0, "UTC+9")': "no time zone named 'UTC+9'; give a region and a city",
        'sc.date("%H", 0, "../../../etc/localtime")': "no time zone named",
        'sc.date("%H", 1798761600000)': "seconds, not milliseconds",
        'sc.date("%H", 0, "PST")': "no time zone named 'PST'; give a region and a city",
        'sc.date("%H", 0, "EST")': "has no daylight saving",
        'sc.date("%H", "Europe/Paris")': "a zone is given apart",
        'sc.parse_time "04/01/2027"': "'04/01/2027' is not a date and time",
        'sc.parse_time "2027-02-30 10:00"': "is not a date and time",
        'sc.parse_time ""': "is not a date and time",
        'sc.during { from = "0.25" }': "from: '0.25' is not a time of day",
        'sc.date("%Q")': "invalid conversion specifier '%Q'",
        'sc.during { zone = "" }': "no time zone named ''",
        'sc.during { days = "mon-fry" }': "no day named 'fry'",
        'sc.during { days = "" }': "no day named ''",
        'sc.during { days = "t" }': "no day named 't'",
        'sc.during { from = "25:00" }': "from: '25:00' is not a time of day",
        'sc.during { to = "9" }': "to: '9' is not a time of day",
        'sc.during { start = "04/01/2027" }': "start: '04/01/2027' is not a date",
        'sc.during { start = "2027-02-30" }': "there is no such day as 2027-02-30",
        'sc.during { start = "2027-02-03", finish = "2027-02-02" }': "is before start",
        'sc.during { day = "mon" }': "did you mean 'days'?",
    }
    result = lua(tmp_path, "\n".join(f"print(select(2, pcall(function() {call} end)))" for call in mistakes))
    for message, line in zip(mistakes.values(), result.stdout.splitlines(), strict=True):
        assert "main.lua:" in line and message in line

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fptv_ros import Exits, FptvError
from fptv_ros.junctions.entries import Entry, write_junctions
from fptv_ros.junctions.file import read_junctions

CLEAN = "id,x,y,class\na,1.5,-2.25,left_straight\nb,30,4,\n"


def read(tmp_path, text):
    (tmp_path / "j.csv").write_bytes(text.encode())
    return [
        (entry.id, entry.position, entry.exits)
        for entry in read_junctions(tmp_path / "j.csv").entries
    ]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("id,x,y,class", " ID , X,Y , Class "),
        CLEAN.replace("\n", "\n\n,,,\n"),
        "Junctions, March\n\n" + CLEAN,
        'class,y,x,id,note\n,4,30,b,"so, so"\nLeft Straight,-2.25,1.5,a,\n',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [
        ("a", (1.5, -2.25), Exits.LEFT | Exits.STRAIGHT),
        ("b", (30, 4), None),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,frame,class\na,1,roundabout", r"j\.csv:2: unknown class"),
        ("title\nid,frame\na,1\n\na,2", r"j\.csv:5: id 'a' is repeated"),
        ("id,frame\na,1.000", r"j\.csv:2: frame"),
        ("id,frame\na,-4", r"j\.csv:2: frame"),
        ("id,x,y\na,nan,0", r"j\.csv:2: x"),
        ("id,x,y\na,1,5,2,5", r"j\.csv:2: more cells"),
        ('id,x,y\na,"1,234",0', r"j\.csv:2: .*ambiguous"),
        ("id,lat,lon\na,91,0", r"j\.csv:2: lat"),
        ('id,frame,note\na,1,"x\nb,2,y', r"j\.csv:3: an open quote"),
        ("id,frame\na,1\nTotal,1", r"j\.csv:3: .*total"),
        ("id,name\na,b", "no position"),
        ("", "no header"),
    ],
)
def test_a_bad_file_names_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(FptvError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("rows", ["frame\na,9999", "stamp\na,9999", "x,y\na,9999,0"])
def test_a_position_off_the_drive_names_the_line(good, tmp_path, rows):
    read(tmp_path, f"id,{rows}")
    with pytest.raises(FptvError, match=r"j\.csv:2: 'a' is off the drive"):
        good.pipeline.replay(good.folder, tmp_path / "j.csv")


@pytest.mark.parametrize(
    ("xy", "kind", "position"),
    [("8.39093,48.98324", "lat,lon", (48.983238, 8.390929)), ("12,7", "x,y", (12, 7))],
)
def test_x_and_y_that_repeat_the_degrees_are_no_metres(tmp_path, xy, kind, position):
    (tmp_path / "j.csv").write_text(f"X,Y,id,lat,lon\n{xy},a,48.983238,8.390929")
    file = read_junctions(tmp_path / "j.csv")
    assert (file.kind, file.entries[0].position) == (kind, position)


@pytest.mark.parametrize("degrees", ["0,0", "n/a,n/a", ","])
def test_placeholder_degrees_leave_x_and_y_in_use(tmp_path, degrees):
    (tmp_path / "j.csv").write_text(f"id,x,y,lat,lon\na,0,0,{degrees}")
    assert read_junctions(tmp_path / "j.csv").kind == "x,y"


def test_stamps_keep_their_nanoseconds(tmp_path):
    assert read(tmp_path, "id,stamp\na,1317042272.345808896")[0][1] == (1317042272345808896,)


def test_too_many_junctions_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("fptv_ros.junctions.entries.MAX_JUNCTIONS", 1)
    with pytest.raises(FptvError, match="limit of 1"):
        read(tmp_path, CLEAN)


@given(st.text('=+-@<>",;ab é', min_size=1).map(str.strip).filter(bool))
def test_any_id_survives_writing_and_is_never_a_formula(tmp_path_factory, name):
    stream = io.StringIO()
    write_junctions(stream, [Entry(name, (3,))])
    assert list(csv.reader(stream.getvalue().splitlines()))[1][0][0] not in "=+-@"
    assert read(tmp_path_factory.getbasetemp(), stream.getvalue()) == [(name, (3,), None)]

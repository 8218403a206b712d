import json

from support import aspire


def test_a_sound_installation_passes(tmp_path):
    examined = aspire("doctor", "--json", cwd=tmp_path)
    checks = json.loads(examined.stdout)["checks"]
    assert [(check["name"], check["ok"]) for check in checks] == [
        (name, True) for name in ("versions", "rendering", "sandbox", "assets", "video", "vision")
    ]
    assert examined.returncode == 0


def test_each_fault_is_named_with_its_remedy(tmp_path, monkeypatch):
    for name, version, files in (("mink", "9.9", ""), ("robosuite", "1.4.0", "robosuite/table.xml,,123\n")):
        (info := tmp_path / f"{name}-{version}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        (info / "RECORD").write_text(files)
    (tmp_path / "robosuite").mkdir()
    (tmp_path / "robosuite/table.xml").write_text("cut short")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYOPENGL_PLATFORM", "osmesa")
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(tmp_path / "ffmpeg"))
    examined = aspire("doctor", cwd=tmp_path)
    assert (examined.returncode, examined.stdout.count("FAILED"), examined.stdout.count("Remedy:")) == (1, 4, 4)
    for said in ("mink is 9.9, but must be ==0.0.13", "table.xml is missing or has changed", "libegl1"):
        assert said in examined.stdout

import pytest

from noisefit.cli.main import main


@pytest.fixture
def noisefit(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder. Returns what it printed: its message, if it is to fail."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == status, err
        assert not (status and out)
        return err if status else out

    return run

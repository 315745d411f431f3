from cards_env.cards import generate_maze


def test_the_whole_study_runs_on_a_users_board(cli, tmp_path):
    (tmp_path / "board.txt").write_text(str(generate_maze(4, 6, 0)))
    result = cli("reproduce", "vogel2013", "--board", "board.txt", "-o", "regions=5", "--episodes", 100, "--out", "out")
    assert result.status == 0, result.err
    report = (tmp_path / "out" / "report.md").read_text()
    assert all(each in report for each in ("| 84.4 | 19.8 |", "final, 1,200 walks", "no implicature", "model-written"))
    assert all((tmp_path / "out" / name).read_bytes()[1:4] == b"PNG" for name in ("figure2.png", "meanings.png"))

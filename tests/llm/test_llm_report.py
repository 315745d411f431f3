"""The report on a run of the llm agent, against a mock endpoint on loopback."""

from pathlib import Path

from llm.answers import KEY, completion


def test_the_report_shows_a_models_words_in_any_script_and_its_unreadable_replies(mock, cli):
    def answer(body):
        return completion("Message: 绿色的那个" if "The target is" in body["messages"][-1]["content"] else "I wonder.")

    mock.answer = answer
    assert cli("run", "ColorReference-v0", "--team", "llm,llm", "--episodes", 2, "--out", "a").status == 0
    assert cli("report", "a").status == 0
    page, markdown, latex = (Path("a", name).read_text("utf-8") for name in ("report.html", "tables.md", "tables.tex"))
    assert "<bdi>绿色的那个</bdi>" in page and KEY not in page + markdown + latex
    assert "| talk | unparsed replies |" in markdown and "| llm,llm | 0.00 | 0.00 | 0.00 | too few | 2 |" in markdown

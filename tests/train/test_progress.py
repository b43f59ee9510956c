from pocketderm_train.progress import say


def test_a_label_cannot_drive_the_terminal(capsys):
    say("Too few val groups: \x1b[2Jacne")
    assert capsys.readouterr().err == "Too few val groups: \\x1b[2Jacne\n"

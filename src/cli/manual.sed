# Turns --help into what help2man expects: headings at the margin, and a prompt before examples.
s/^ \([A-Z].*:\)$/\1/
s/^  simt-sim /  $ simt-sim /

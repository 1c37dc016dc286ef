# usage: zsh press_tab.zsh SHELL SETUP <LINES
# Types each line, and a tab, into an interactive shell on a terminal. Prints what the line became.
zmodload zsh/zpty
export TERM=dumb INPUTRC=/dev/null HISTFILE=/dev/null

if [[ $1 == bash ]]; then
	zpty shell bash --norc -i
else
	zpty shell zsh -f -i
fi
zpty -w shell "$2"
# Control-A goes to the start of the line, to make it the arguments of `show`.
zpty -w shell 'set -o emacs; show() { echo "$*" >>typed; echo sh""own; }; : >typed; echo rea""dy'
zpty -r shell reply '*ready*'
while IFS= read -r line; do
	zpty -w shell "$line"$'\t\C-a'"show "
	zpty -r shell reply '*shown*'
done
zpty -d shell
cat typed

# Makes the current folder a repository of one commit, with no time, path or inode of this host in it.
set -eu
export GIT_AUTHOR_NAME=dev GIT_AUTHOR_EMAIL=dev@localhost GIT_AUTHOR_DATE=2026-01-05T09:00:00Z
export GIT_COMMITTER_NAME=dev GIT_COMMITTER_EMAIL=dev@localhost GIT_COMMITTER_DATE=2026-01-05T09:00:00Z
git init --quiet --initial-branch main --template=
printf '[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n' >.git/config
git add --all
git -c maintenance.auto=false commit --quiet --message 'Import the repository'
rm .git/index
git read-tree HEAD

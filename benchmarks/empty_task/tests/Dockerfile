ARG BASE
FROM $BASE
USER root
COPY test.sh /tests/test.sh

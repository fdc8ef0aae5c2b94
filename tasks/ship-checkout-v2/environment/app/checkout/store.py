"""Postgres. At most SIZE connections, each lent for one transaction."""
import os
from contextlib import contextmanager
from queue import LifoQueue

import psycopg
from psycopg.rows import dict_row

SIZE = 10

pool = LifoQueue()
for _ in range(SIZE):
    pool.put(None)


def open_connection(**kw):
    return psycopg.connect(os.environ["DATABASE_URL"], row_factory=dict_row, prepare_threshold=None, **kw)


@contextmanager
def tx():
    conn = pool.get()
    try:
        if conn is None or conn.closed:
            conn = open_connection(autocommit=True)
        with conn.transaction():
            yield conn
    finally:
        pool.put(conn)

import os
import queue
import threading
from contextlib import contextmanager

import psycopg
from psycopg.rows import dict_row

POOL_SIZE = 12

_idle = queue.LifoQueue()
_slots = threading.Semaphore(POOL_SIZE)


def connect():
    return psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, row_factory=dict_row, prepare_threshold=None)


@contextmanager
def connection():
    with _slots:
        try:
            conn = _idle.get_nowait()
        except queue.Empty:
            conn = connect()
        try:
            yield conn
        finally:
            if not conn.closed:
                _idle.put(conn)


@contextmanager
def transaction():
    with connection() as conn, conn.transaction():
        yield conn


def query(sql, *args):
    with connection() as conn:
        cur = conn.execute(sql, args)
        return cur.fetchall() if cur.description else []


def one(sql, *args):
    rows = query(sql, *args)
    return rows[0] if rows else None

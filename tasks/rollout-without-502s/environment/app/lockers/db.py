import os
import queue

import psycopg2
from psycopg2.extras import RealDictCursor

IDLE = queue.LifoQueue()


def connect():
    return psycopg2.connect(
        host=os.environ["DATABASE_HOST"], user="lockers", password=os.environ["DATABASE_PASSWORD"],
        connect_timeout=2, cursor_factory=RealDictCursor,
    )


def query(text, *values):
    try:
        connection = IDLE.get_nowait()
    except queue.Empty:
        connection = connect()
        connection.autocommit = True
    try:
        with connection.cursor() as cursor:
            cursor.execute(text, values)
            return cursor.fetchall() if cursor.description else []
    finally:
        if not connection.closed:
            IDLE.put(connection)

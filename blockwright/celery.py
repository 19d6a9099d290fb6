"""Celery, whose messages only wake workers: the database says what there is to do."""

import ssl

from celery import Celery
from django.conf import settings


def make_app() -> Celery:
    app = Celery("blockwright", broker=settings.REDIS_URL or "memory://localhost/")
    app.conf.update(
        task_ignore_result=True,
        task_default_queue="blockwright",
        task_publish_retry=False,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    if settings.REDIS_URL:
        timeouts = {"socket_timeout": 5, "socket_connect_timeout": 2, "max_retries": 0}
        app.conf.update(worker_prefetch_multiplier=1, broker_transport_options=timeouts)
        if settings.REDIS_URL.startswith("rediss://"):  # Left alone, Celery checks nothing.
            checks = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
            app.conf.update(broker_use_ssl=checks)
    else:
        transport = "blockwright.in_process_broker:InProcess"
        app.conf.update(worker_prefetch_multiplier=0, broker_transport=transport)
    # Without this, other threads would send tasks to an app of their own, where they vanish.
    app.set_default()
    return app

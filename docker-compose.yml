# Web, workers, PostgreSQL and Redis: `docker compose up -d`, then `docker compose logs web`
# for the link that creates the first account.
x-blockwright: &blockwright
  build: .
  restart: unless-stopped
  stop_grace_period: 45s
  environment: &environment
    DATABASE_URL: postgresql://blockwright@postgres:5432/blockwright
    PGPASSFILE: /secrets/pgpass
    REDIS_URL: redis://redis:6379/0
    BLOCKWRIGHT_URL: ${BLOCKWRIGHT_URL:-http://localhost:8000}
    BLOCKWRIGHT_STORAGE_URL: ${BLOCKWRIGHT_STORAGE_URL:-}
    BLOCKWRIGHT_SECRET_KEY: ${BLOCKWRIGHT_SECRET_KEY:-}
    BLOCKWRIGHT_ENCRYPTION_KEY: ${BLOCKWRIGHT_ENCRYPTION_KEY:-}
    BLOCKWRIGHT_CONCURRENCY: ${BLOCKWRIGHT_CONCURRENCY:-}
    BLOCKWRIGHT_MAX_BROWSERS: ${BLOCKWRIGHT_MAX_BROWSERS:-}
    BLOCKWRIGHT_MAX_BROWSERS_PER_SITE: ${BLOCKWRIGHT_MAX_BROWSERS_PER_SITE:-}
    BLOCKWRIGHT_SMTP_URL: ${BLOCKWRIGHT_SMTP_URL:-}
    BLOCKWRIGHT_MAIL_FROM: ${BLOCKWRIGHT_MAIL_FROM:-}
    BLOCKWRIGHT_MAIL_CONNECTION: ${BLOCKWRIGHT_MAIL_CONNECTION:-}
    BLOCKWRIGHT_MODEL: ${BLOCKWRIGHT_MODEL:-}
    BLOCKWRIGHT_MODEL_URL: ${BLOCKWRIGHT_MODEL_URL:-}
    BLOCKWRIGHT_MODEL_KEY: ${BLOCKWRIGHT_MODEL_KEY:-}
    BLOCKWRIGHT_ALLOW_HOSTS: ${BLOCKWRIGHT_ALLOW_HOSTS:-}
    BLOCKWRIGHT_PROXY: ${BLOCKWRIGHT_PROXY:-}
    BLOCKWRIGHT_NO_PROXY: ${BLOCKWRIGHT_NO_PROXY:-}
    BLOCKWRIGHT_RETENTION_DAYS: ${BLOCKWRIGHT_RETENTION_DAYS:-}
    BLOCKWRIGHT_WEBHOOK_SECRET: ${BLOCKWRIGHT_WEBHOOK_SECRET:-}
    BLOCKWRIGHT_OIDC_URL: ${BLOCKWRIGHT_OIDC_URL:-}
    BLOCKWRIGHT_OIDC_CLIENT_ID: ${BLOCKWRIGHT_OIDC_CLIENT_ID:-}
    BLOCKWRIGHT_OIDC_CLIENT_SECRET: ${BLOCKWRIGHT_OIDC_CLIENT_SECRET:-}
  volumes:
    - data:/data
    - secrets:/secrets:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *blockwright
    command: [blockwright, serve, --only, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["8000:8000"]

  worker:
    <<: *blockwright
    command: [blockwright, serve, --only, worker]
    environment:
      <<: *environment
      BLOCKWRIGHT_HEARTBEAT_FILE: /tmp/heartbeat
    shm_size: 1gb
    deploy: {replicas: 2}
    healthcheck:
      test: [CMD-SHELL, "find /tmp/heartbeat -mmin -1 | grep -q ."]
      interval: 20s
      start_period: 60s

  # Makes the database's password, once.
  secrets:
    build: .
    command:
      - sh
      - -ec
      - |
        umask 077
        test -s /secrets/password || python -c "import secrets; print(secrets.token_hex(32))" > /secrets/password
        sed 's/^/*:*:*:blockwright:/' /secrets/password > /secrets/pgpass
    volumes: [secrets:/secrets]
    healthcheck: {disable: true}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: blockwright
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets:ro
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, blockwright]
      interval: 5s
      retries: 20

  # Its messages only wake workers, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
  secrets:

# Debian 13 has PostgreSQL 17's client. pg_dump refuses a server that is newer than itself.
FROM python:3.11-slim-trixie

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-liberation fonts-noto-cjk \
        fonts-noto-color-emoji fonts-noto-core postgresql-client-17 tesseract-ocr tini \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[ocr]" && rm -rf /src

# New volumes take their owner from these folders.
RUN useradd --create-home --uid 10001 blockwright \
    && install -d -o blockwright -m 0700 /data /secrets
USER blockwright
ENV BLOCKWRIGHT_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
# tini reaps the processes that Chromium leaves behind.
ENTRYPOINT ["tini", "--"]
CMD ["blockwright", "serve", "--host", "0.0.0.0"]

# The scaled set-up. Copy .env.example to .env first; docs/how-to/scale-out.md has the rest.
name: labelkeep

x-labelkeep: &labelkeep
  build: .
  env_file: .env
  environment:
    LABELKEEP_SECRET_KEY: ${LABELKEEP_SECRET_KEY:?set it in .env}
    LABELKEEP_METRICS_TOKEN: ${LABELKEEP_METRICS_TOKEN:-}
    DATABASE_URL: postgres://labelkeep@postgres:5432/labelkeep
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}  # Apart from the URL, so that it needs no escaping.
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  # A call may take a provider's timeout_s (60), recording it 20 s, and the last requests 30 s.
  stop_grace_period: 2m

x-check: &check
  interval: 15s
  timeout: 15s
  retries: 4
  start_period: 2m

services:
  web:
    <<: *labelkeep
    command: [labelkeep, serve, --no-worker, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${LABELKEEP_PUBLISH:-127.0.0.1:8000}:8000
    depends_on:  # Not on Redis: registering works without it.
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)

  worker:
    <<: *labelkeep
    command: [labelkeep, worker]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, labelkeep, alive, worker]

  beat:
    <<: *labelkeep
    command: [labelkeep, beat]
    depends_on:
      web: {condition: service_healthy}  # By then the database is migrated.
      redis: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, labelkeep, alive, beat]

  postgres:
    image: postgres:15-alpine
    environment:
      POSTGRES_USER: labelkeep
      POSTGRES_DB: labelkeep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped
    stop_grace_period: 1m
    healthcheck:
      <<: *check
      interval: 5s
      # Over TCP, since the server that the image runs to initialise itself listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, labelkeep]

  redis:
    image: redis:7-alpine
    command: [redis-server, --save, "", --appendonly, "no"]  # It carries only wake-ups, which may be lost.
    restart: unless-stopped
    healthcheck:
      <<: *check
      interval: 5s
      test: [CMD, redis-cli, -p, "6379", ping]

volumes:
  data:
  postgres:

# pricetide on real servers, with Grafana. Start it with `make compose`, which
# first writes the passwords to .env. See docs/guides/deploy.md.
name: pricetide

x-service: &service
  restart: unless-stopped
  # Docker's 10 seconds would kill a server that is still writing out its state.
  stop_grace_period: 1m
  logging: {driver: local, options: {max-size: 20m, max-file: "5"}}

x-probe: &probe
  interval: 10s
  timeout: 5s
  start_period: 2m

services:
  pricetide:
    <<: *service
    build: {context: ., target: pricetide}
    command: up ${UP_FLAGS:-}
    env_file:
      - {path: "${SETTINGS_FILE:-pricetide.env}", required: false}
    environment:
      PRICETIDE_LISTEN: 0.0.0.0:8080
      PRICETIDE_KAFKA_BROKERS: redpanda:9092
      PRICETIDE_REDIS_ADDRESSES: redis:6379
      PRICETIDE_REDIS_PASSWORD: ${REDIS_PASSWORD:?run make .env}
      PRICETIDE_CLICKHOUSE_ADDRESSES: clickhouse:9000
      PRICETIDE_CLICKHOUSE_HTTP_ADDRESS: clickhouse:8123
      PRICETIDE_CLICKHOUSE_USERNAME: app
      PRICETIDE_CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?run make .env}
      PRICETIDE_CLICKHOUSE_ANALYST_USERNAME: analyst
      PRICETIDE_CLICKHOUSE_ANALYST_PASSWORD: ${ANALYST_PASSWORD:?run make .env}
    ports: ["127.0.0.1:8080:8080"]
    # Large pages wait in /var/tmp, which unlike a tmpfs takes no memory.
    volumes: ["pricetide:/data", "pages:/var/tmp"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]
    depends_on:
      redpanda: {condition: service_healthy}
      redis: {condition: service_healthy}
      clickhouse: {condition: service_healthy}

  redpanda:
    <<: *service
    image: redpandadata/redpanda:v26.2.1
    entrypoint: [/bin/sh, /start-redpanda]
    volumes:
      - redpanda:/var/lib/redpanda/data
      - ./deploy/start-redpanda:/start-redpanda:ro
    healthcheck:
      <<: *probe
      test: [CMD, rpk, cluster, info, -X, "brokers=redpanda:9092"]

  redis:
    <<: *service
    image: redis:8.10.1-alpine
    # Power loss can leave zeros at the end of the append-only file, and Redis would refuse to start.
    command: >-
      redis-server --appendonly yes --appendfsync always --aof-load-corrupt-tail-max-size 16777216
      --maxmemory-policy noeviction --requirepass "${REDIS_PASSWORD:?run make .env}"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make .env}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *probe
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  clickhouse:
    <<: *service
    image: clickhouse/clickhouse-server:26.8
    environment:
      CLICKHOUSE_DB: pricetide
      CLICKHOUSE_USER: app
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?run make .env}
      ANALYST_PASSWORD: ${ANALYST_PASSWORD:?run make .env}
    ports: ["127.0.0.1:8123:8123", "127.0.0.1:9000:9000"]
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/clickhouse-server.xml:/etc/clickhouse-server/config.d/pricetide.xml:ro
      - ./deploy/clickhouse-analyst.xml:/etc/clickhouse-server/users.d/analyst.xml:ro
    ulimits: {nofile: 262144}
    healthcheck:
      <<: *probe
      # By name, since the server that the image starts first, to create the database, listens on loopback.
      test: [CMD, wget, -q, -O, /dev/null, "http://clickhouse:8123/ping"]

  grafana:
    <<: *service
    build: {context: ., target: grafana}
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make .env}
      GF_SECURITY_SECRET_KEY: ${GRAFANA_SECRET_KEY:?run make .env}
      ANALYST_PASSWORD: ${ANALYST_PASSWORD:?run make .env}
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["grafana:/var/lib/grafana"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
    depends_on:
      clickhouse: {condition: service_healthy}

  mailpit:
    <<: *service
    image: axllent/mailpit:v1.30.5
    profiles: [demo]
    ports: ["127.0.0.1:8025:8025"]
    healthcheck:
      <<: *probe
      test: [CMD, /mailpit, readyz]

volumes:
  pricetide:
  pages:
  redpanda:
  redis:
  clickhouse:
  grafana:

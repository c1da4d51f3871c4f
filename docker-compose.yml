# Countersign on one host: Postgres, Temporal, its Web UI, a worker, and the inbox with its key. See docs/production.md.
name: countersign

x-postgres-password: &postgres-password ${POSTGRES_PASSWORD:?put one in .env, such as the output of openssl rand -hex 32}

x-countersign: &countersign
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    namespace:
      condition: service_completed_successfully
    key:
      condition: service_completed_successfully

x-checked-often: &checked-often
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 60s

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      <<: *checked-often
      # Over TCP, since the image's first-start server answers on the socket alone and then stops.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  schema:
    image: temporalio/admin-tools:1.31.2
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: *postgres-password
      SCHEMAS: /etc/temporal/schema/postgresql/v12
    networks: [database]
    entrypoint: [sh, -euc]
    command:
      - |
        migrate() {
          temporal-sql-tool --db "$$1" create
          temporal-sql-tool --db "$$1" setup-schema -v 0.0
          temporal-sql-tool --db "$$1" update-schema -d "$$SCHEMAS/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    depends_on:
      schema:
        condition: service_completed_successfully
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *postgres-password
      BIND_ON_IP: 0.0.0.0
      # All of Temporal's services are in this one container, and this address outlives the container's own.
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      # Fixed for good at the first start.
      NUM_HISTORY_SHARDS: "16"
      # Four services share Postgres's 100 connections.
      SQL_MAX_CONNS: "15"
      SQL_MAX_IDLE_CONNS: "15"
      SQL_VIS_MAX_CONNS: "5"
      SQL_VIS_MAX_IDLE_CONNS: "5"
      LOG_LEVEL: warn
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/settings.yaml
    configs:
      - source: temporal-settings
        target: /etc/temporal/settings.yaml
    networks: [default, database]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      <<: *checked-often
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  namespace:
    image: temporalio/admin-tools:1.31.2
    depends_on:
      temporal:
        condition: service_healthy
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -euc]
    command:
      - |
        # An open port comes before a server that answers, and a new namespace takes a moment to be known.
        patiently() {
          for _ in $$(seq 30); do "$$@" && return; sleep 2; done
          return 1
        }
        patiently temporal operator cluster health
        temporal operator namespace describe --namespace default >/dev/null 2>&1 ||
          temporal operator namespace create --namespace default --retention 3653d
        patiently temporal operator search-attribute create --namespace default \
          --name CountersignJob --type Keyword \
          --name CountersignState --type Keyword \
          --name CountersignRequests --type KeywordList \
          --name CountersignPeople --type KeywordList

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on:
      temporal:
        condition: service_healthy
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # The UI has no sign-in here, and a visitor could otherwise end any run.
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true"
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      <<: *checked-often
      test: [CMD, nc, -z, 127.0.0.1, "8080"]

  # Makes the inbox's key at the first start, and keeps it afterwards. See docs/signing.md.
  key:
    build: .
    # New volumes belong to root.
    user: root
    network_mode: none
    volumes:
      - private-key:/keys/private
      - public-key:/keys/public
    entrypoint: [sh, -euc]
    command:
      - |
        node .main.js key /keys/private/inbox.key --public /keys/public/inbox.pub
        chown node /keys/private/inbox.key

  worker:
    <<: *countersign
    command:
      - worker
      - ${COUNTERSIGN_JOBS:?put the path of your job file in .env, such as examples/starter/job.ts}
      - --host=0.0.0.0
      - --health-port=8235
      - --metrics-port=9464
    env_file:
      - { path: worker.env, required: false }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      COUNTERSIGN_PUBLIC_KEYS: /keys/public/inbox.pub
    volumes: ["public-key:/keys/public:ro"]
    ports: ["127.0.0.1:9464:9464"]
    # A stop waits for actions that have started, and their default time-out is five minutes.
    stop_grace_period: 6m
    healthcheck:
      <<: *checked-often
      test: [CMD, node, --eval, "fetch('http://127.0.0.1:8235/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  inbox:
    <<: *countersign
    command: [inbox]
    env_file:
      - { path: inbox.env, required: false }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      COUNTERSIGN_INBOX_HOST: 0.0.0.0
      COUNTERSIGN_SIGNING_KEY: /keys/private/inbox.key
    volumes: ["private-key:/keys/private:ro"]
    ports: ["127.0.0.1:8234:8234"]
    healthcheck:
      <<: *checked-often
      test: [CMD, node, --eval, "fetch('http://127.0.0.1:8234/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

configs:
  temporal-settings:
    content: |
      limit.maxIDLength: [{ value: 255 }]
      system.enableActivityEagerExecution: [{ value: true }]
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.timerProcessorMaxPollRPS: [{ value: 1000 }]
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]
      matching.autoEnableV2: [{ value: true }]
      frontend.namespaceRPS.visibility: [{ value: 100 }]
      frontend.enableServerVersionCheck: [{ value: false }]

networks:
  database:
    internal: true

volumes:
  postgres:
  private-key:
  public-key:

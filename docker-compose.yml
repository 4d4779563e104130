# The page needs JIANBAO_TOKEN. The profiles feed, notify and writer need the settings beside them.
x-jianbao: &jianbao
  build:
    context: .
    dockerfile: deploy/Dockerfile
  # Lists and routes are read from /desk. Recordings, waiting audio and models are kept in /data.
  volumes: ["${JIANBAO_DESK:-./examples}:/desk:ro", "data:/data"]
  environment: &settings
    JIANBAO_KAFKA: kafka:19092
    JIANBAO_REDIS: redis://redis:6379/0
    JIANBAO_PREFIX:
    JIANBAO_IDLE_SECONDS:
    JIANBAO_WATCH_LIST:
    JIANBAO_WORD_LIST:
    JIANBAO_TIME_ZONE:
    JIANBAO_ARCHIVE: &database postgresql://jianbao@postgres/jianbao
    JIANBAO_METRICS_HOST: 0.0.0.0
    JIANBAO_METRICS_PORT: 9464

# For each ${NAME} in routes and channels.
x-variables: &variables [{path: .env, required: false}]

x-worker: &worker
  <<: *jianbao
  restart: unless-stopped
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]
    start_period: 60s
  depends_on:
    topics:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server localhost:19092
      interval: 10s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, /etc/redis.conf, --protected-mode, "no"]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data", "./deploy/redis.conf:/etc/redis.conf:ro"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:17
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: jianbao
      # It has no published port.
      POSTGRES_HOST_AUTH_METHOD: trust

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/jianbao.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/jianbao.yml:ro
      - ./deploy/grafana/jianbao.json:/etc/grafana/dashboards/jianbao.json:ro
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/jianbao.json

  topics:
    <<: *jianbao
    command: [topics]
    depends_on:
      kafka:
        condition: service_healthy

  punctuation:
    <<: *worker
    command: [worker, punctuation]

  pos:
    <<: *worker
    command: [worker, pos]

  names:
    <<: *worker
    command: [worker, names]

  summary:
    <<: *worker
    command: [worker, summary]

  archive:
    <<: *worker
    command: [worker, archive]

  page:
    <<: *worker
    command: [serve, --host, 0.0.0.0, --no-fill-archive, --record, /data/clips]
    ports: ["127.0.0.1:8642:8642"]
    environment:
      <<: *settings
      JIANBAO_TOKEN:
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8642/healthz')"]

  feed:
    <<: *worker
    profiles: [feed]
    env_file: *variables
    command: [feed, --channels, /desk/channels.toml, --record, /data/clips, --backlog, /data/backlog]
    environment:
      <<: *settings
      HF_HOME: /data/models
      HF_ENDPOINT:
      JIANBAO_RECOGNIZER:
      JIANBAO_RECOGNIZER_MODEL:
      JIANBAO_RECOGNIZER_KEY:

  notify:
    <<: *worker
    profiles: [notify]
    env_file: *variables
    command: [worker, notify]
    environment:
      <<: *settings
      JIANBAO_OUTBOX: *database
      JIANBAO_NOTIFY:
      JIANBAO_ROUTES:
      JIANBAO_NOTIFY_LANGUAGE:
      JIANBAO_PAGE_URL:

  writer:
    <<: *worker
    profiles: [writer]
    command: [worker, writer]
    environment:
      <<: *settings
      JIANBAO_WRITER:
      JIANBAO_WRITER_MODEL:
      JIANBAO_WRITER_KEY:
      JIANBAO_WRITER_EXTRA:
      JIANBAO_WRITER_DRAFTS:
      JIANBAO_TRANSLATE:

volumes:
  data:
  postgres:
  kafka:
  redis:
  prometheus:

# POSTGRES_PASSWORD=$(openssl rand -hex 24) in a file named .env, then: docker compose up
name: anchorgate

services:
  anchorgate:
    build: .
    init: true
    restart: unless-stopped
    ports: ["127.0.0.1:8000:8000"]
    environment:
      DATABASE_URL: postgresql://anchorgate:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/anchorgate
      ANCHORGATE_PUBLIC_URL: ${ANCHORGATE_PUBLIC_URL:-http://127.0.0.1:8000}
    env_file: [.env]
    volumes: ["state:/data"]
    depends_on:
      database: { condition: service_healthy }

  database:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: anchorgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=anchorgate"]
      interval: 2s
      retries: 30

volumes:
  state:
  database:

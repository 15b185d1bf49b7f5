# The gateway and its Postgres. See docs/deployment.md.
name: switchboard

services:
  gateway:
    build:
      context: .
      args: [NODE_IMAGE, UV_IMAGE, NPM_CONFIG_REGISTRY]
    restart: unless-stopped
    stop_grace_period: 65s
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      DATABASE_URL: postgres://switchboard@postgres/switchboard
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password and put it in .env}
      SWITCHBOARD_SECRET_KEY: ${SWITCHBOARD_SECRET_KEY:?choose 32 or more random characters and put them in .env}
      # These are passed on if they are set.
      SWITCHBOARD_PUBLIC_URL:
      SWITCHBOARD_APPS_ORIGIN:
      SWITCHBOARD_API_KEY:
      SWITCHBOARD_OIDC_CLIENT_ID:
      SWITCHBOARD_OIDC_CLIENT_SECRET:
      SWITCHBOARD_OIDC_ISSUER:
      SWITCHBOARD_OIDC_NAME:
      SWITCHBOARD_OIDC_ROLES_CLAIM:
      SWITCHBOARD_TRUSTED_PROXIES:
      SWITCHBOARD_MEMBER_NETWORKS:
      SWITCHBOARD_REGISTRY_URL:
      MCP_ENDPOINT:
      HTTP_PROXY:
      HTTPS_PROXY:
      ALL_PROXY:
      NO_PROXY:
      http_proxy:
      https_proxy:
      all_proxy:
      no_proxy:
      NPM_CONFIG_REGISTRY:
      UV_DEFAULT_INDEX:
    extra_hosts: [host.docker.internal:host-gateway]
    ports: ['8787:8787']
    volumes: [home:/data]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: switchboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password and put it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, since the server that creates the database listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, switchboard]
      interval: 5s

volumes:
  home:
  postgres:

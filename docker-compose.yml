# The gateway and its Postgres. See docs/deployment.md.
name: switchboard

services:
  gateway:
    build:
      context: .
      args: [NODE_IMAGE, NPM_CONFIG_REGISTRY, PIP_INDEX_URL]
    restart: unless-stopped
    stop_grace_period: 65s
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      DATABASE_URL: postgres://switchboard@postgres/switchboard
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password and put it in .env}
      SWITCHBOARD_SECRET_KEY: ${SWITCHBOARD_SECRET_KEY:?choose 32 or more random characters and put them in .env}
      # These are passed on if they are set. The image fixes the home folder, the host and the port.
      MCP_CONFIG:
      MCP_ENDPOINT:
      SWITCHBOARD_ALLOW_STDIO:
      SWITCHBOARD_API_KEY:
      SWITCHBOARD_APPS_ORIGIN:
      SWITCHBOARD_BACKUP_PASSPHRASE:
      SWITCHBOARD_CONNECT_TIMEOUT_MS:
      SWITCHBOARD_HEALTH_CHECK_MS:
      SWITCHBOARD_IDLE_MS:
      SWITCHBOARD_LOG_LEVEL:
      SWITCHBOARD_MEMBER_NETWORKS:
      SWITCHBOARD_NODE_CONNECTIONS:
      SWITCHBOARD_NODE_PROGRAMS:
      SWITCHBOARD_OIDC_ADMIN_ROLE:
      SWITCHBOARD_OIDC_CLIENT_ID:
      SWITCHBOARD_OIDC_CLIENT_SECRET:
      SWITCHBOARD_OIDC_ISSUER:
      SWITCHBOARD_OIDC_MEMBER_ROLE:
      SWITCHBOARD_OIDC_NAME:
      SWITCHBOARD_OIDC_REGISTRATION:
      SWITCHBOARD_OIDC_ROLES_CLAIM:
      SWITCHBOARD_OIDC_SCOPES:
      SWITCHBOARD_OIDC_VIEWER_ROLE:
      SWITCHBOARD_PING_MS:
      SWITCHBOARD_PROBE_MS:
      SWITCHBOARD_PUBLIC_URL:
      SWITCHBOARD_REGISTRY_URL:
      SWITCHBOARD_RETRY_ATTEMPTS:
      SWITCHBOARD_RETRY_FIRST_MS:
      SWITCHBOARD_RETRY_LONGEST_MS:
      SWITCHBOARD_RETRY_SLOW_MS:
      SWITCHBOARD_SETTLE_MS:
      SWITCHBOARD_STABLE_MS:
      SWITCHBOARD_SYNC_MS:
      SWITCHBOARD_TRUSTED_PROXIES:
      HTTP_PROXY:
      HTTPS_PROXY:
      ALL_PROXY:
      NO_PROXY:
      http_proxy:
      https_proxy:
      all_proxy:
      no_proxy:
      NODE_EXTRA_CA_CERTS:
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

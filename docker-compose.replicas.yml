# Three replicas behind a proxy. See docs/replicas.md.
services:
  gateway:
    extends: { file: docker-compose.yml, service: gateway }
    deploy:
      replicas: 3
    environment:
      MCP_CONFIG: /config/config.json
    ports: !reset []
    volumes: !override [./config:/config:ro]

  postgres:
    extends: { file: docker-compose.yml, service: postgres }

  proxy:
    image: caddy:2-alpine
    restart: unless-stopped
    depends_on: [gateway]
    ports: ['8787:8787']
    volumes: [./deploy/Caddyfile:/etc/caddy/Caddyfile:ro]

volumes:
  postgres:

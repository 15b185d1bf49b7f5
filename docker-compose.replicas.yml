# Three replicas behind a proxy. See docs/replicas.md.
name: switchboard

services:
  gateway:
    extends: { file: docker-compose.yml, service: gateway }
    deploy:
      # deploy/Caddyfile names each of them.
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

# Switchboard alone, on its built-in database. It needs no variable.
services:
  switchboard:
    image: localhost/switchboard
    restart: unless-stopped
    stop_grace_period: 65s
    extra_hosts: [host.docker.internal:host-gateway]
    ports: ['8787:8787']
    volumes: [data:/data]

volumes:
  data:

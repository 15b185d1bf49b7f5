# `npm run package:add-on` adds the version and the image.
name: Switchboard
slug: switchboard
description: Gives Xiaozhi speakers their tools, and your lights and fans
arch: [amd64, aarch64]
# The first version that serves its voice API alone over MCP.
homeassistant: 2026.8.0
homeassistant_api: true
# The image has its own init process.
init: false
timeout: 65
environment:
  SWITCHBOARD_PACKAGE: home-assistant
ports:
  8787/tcp: 8787
webui: http://[HOST]:[PORT:8787]/
# The owner's own scripts, at /config.
map:
  - type: app_config
    read_only: true
# A copy of a database that is open may be damaged.
backup: cold
# These are downloaded packages.
backup_exclude: ['*_switchboard/cache']
options:
  reset_password: false
schema:
  reset_password: bool

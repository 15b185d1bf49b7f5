configuration:
  reset_password:
    name: Reset the password
    description: Switch this on and restart. The Log tab then shows a new set-up code. Your speakers and services stay. Afterwards, switch it off and restart again.
network:
  8787/tcp: The dashboard

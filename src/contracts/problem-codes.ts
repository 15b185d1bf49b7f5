/**
 * Everything that can go wrong, by its stable code: the HTTP status and a sentence that gives the cause and
 * the remedy. Each sentence is an ICU message, and so a key of the catalogs in locales/.
 */
export const problemCodes = {
  // Requests
  invalid_input: [400, '{reason}'],
  invalid_json: [400, 'The body is not valid JSON. Send JSON with Content-Type: application/json.'],
  invalid_url: [
    400,
    'The URL has a % that starts no valid character. Encode it as UTF-8, and write a plain % as %25.',
  ],
  request_unreadable: [
    400,
    'The request cannot be read ({reason}). Check its headers, and send the body in UTF-8.',
  ],
  too_deep: [400, 'The input is nested more than {limit} levels deep. Flatten it.'],
  too_large: [413, 'The input is larger than the limit of {limit}. Send less at once.'],
  too_many_values: [413, 'The input holds more than the limit of {limit} values. Send less at once.'],
  sandbox_time: [
    422,
    'The work on it took longer than the limit of {seconds} s. Make it smaller or simpler.',
  ],
  sandbox_memory: [
    422,
    'The work on it needs more memory than the limit of {limit}. Make it smaller or simpler.',
  ],
  sandbox_result: [422, 'The work on it gives a result that is too large. Make it smaller or simpler.'],
  sandbox_failed: [
    503,
    'Switchboard could not start the process that does this work ({reason}). Check that its machine has free memory, and lets it start processes.',
  ],
  answer_withheld: [
    502,
    'The tool has run, but its answer is withheld, since its "select" could not be applied. {reason}',
  ],
  too_busy: [429, 'Too much other work is waiting. Try again shortly.'],
  route_not_found: [404, 'There is no such route. /api/docs lists them all.'],
  database_away: [503, 'The database is not answering. Connected nodes keep working; try again shortly.'],
  disk_full: [
    507,
    'The disk is full, so nothing can be saved: free some space. Connected nodes keep working.',
  ],
  internal_error: [500, 'Switchboard hit an unexpected error. Its log has the details.'],

  // Access
  login_required: [401, 'Log in, or send an API key as "Authorization: Bearer KEY".'],
  wrong_password: [
    403,
    'The password is wrong. If it is lost, stop Switchboard and run "switchboard reset-password" on the server.',
  ],
  wrong_login: [
    403,
    'The name or the password is wrong. If a password is lost, an admin can make a link that sets a new one.',
  ],
  wrong_invitation: [
    403,
    'This link is incomplete, was used or replaced, or has expired. Ask an admin for a new one.',
  ],
  user_suspended: [401, 'This account is suspended. Ask an admin to let it back in.'],
  user_not_found: [404, 'There is no such user. They may have been deleted.'],
  user_not_invited: [409, 'A suspended user gets no link. Let them back in first.'],
  first_admin_link: [
    403,
    'Only the first admin can change their password. If it is lost, run "switchboard reset-password".',
  ],
  first_admin_stays: [
    409,
    'The first admin cannot be suspended, deleted or given another role, so that someone can always get in.',
  ],
  wrong_setup_code: [
    403,
    'This set-up code is wrong or was already used. Until a password is set, each start of Switchboard prints a new one.',
  ],
  autostart_refused: [
    409,
    'Windows did not let Switchboard change what starts with it. Allow that in your antivirus program, and try again.',
  ],
  setup_required: [409, 'No password is set yet. Open the link that Switchboard printed when it started.'],
  foreign_origin: [
    403,
    'The request came from a page on another origin. Log in from that address, or use an API key.',
  ],
  key_read_only: [403, 'This key is read-only, so it can neither change nor call anything. Use another key.'],
  login_not_found: [404, 'That login has already ended.'],
  oidc_off: [404, 'No identity provider is set. Log in with a password, or set SWITCHBOARD_OIDC_ISSUER.'],
  oidc_away: [
    502,
    'The identity provider cannot be reached. {reason} Try again later. A password still works.',
  ],
  oidc_refused: [
    403,
    'The identity provider refused this login ({reason}). Try again, or ask whoever runs it for access.',
  ],
  oidc_misconfigured: [
    502,
    "The identity provider's answer cannot be used ({reason}). An admin should compare the SWITCHBOARD_OIDC settings with its own. A password still works.",
  ],
  oidc_unexpected: [
    400,
    'This login was begun in another browser, in an older tab or at another address, or is more than 15 minutes old. Go back and begin again.',
  ],
  identity_unknown: [
    403,
    'You have no account here yet. Ask an admin for an invitation. If you have a password, log in with that and link this identity in Settings.',
  ],
  identity_without_role: [
    403,
    'The identity provider has not given you the role "{role}". Ask whoever runs it for that.',
  ],
  identity_taken: [
    409,
    'This identity is already linked to another account. Log in with it, or choose another at the identity provider.',
  ],
  identity_changes_role: [
    409,
    'Nothing was linked, since logging in with this identity would cost you your role. Ask whoever runs the provider to put "{role}" into the claim {claim}.',
  ],
  identity_linked: [409, 'This account already has an identity. Unlink that in Settings first.'],
  identity_needs_login: [
    403,
    'An identity is linked only to the account that this browser is logged in to. Log in, and begin again in Settings.',
  ],
  identity_needed: [
    409,
    'You have no password, so this identity is your only way in. Ask an admin for a password link.',
  ],
  role_forbidden: [403, 'Your role does not allow this. Ask an admin.'],
  not_yours: [403, '"{name}" is shared with you, so you can use it, but not change it. Ask an admin.'],
  not_shared: [
    409,
    '"{name}" belongs to someone else and is not shared, so {owner} cannot use it. An admin can share their own services and profiles.',
  ],
  not_shareable: [
    409,
    '"{name}" cannot be shared, directly or through a profile, since a member could influence it through {placeholder}. Use the node\'s id there, or put the value into a fixed argument.',
  ],
  owner_not_admin: [409, 'Only what an admin owns can be shared. Add it as your own, and share that.'],
  program_forbidden: [
    403,
    "Only an admin's service may run a program on the gateway. Use a service with a URL, or ask an admin to add this one and share it.",
  ],
  too_many_profiles: [
    409,
    '{owner} may have at most {limit} profiles, as many as nodes. Delete one, or have an admin raise the limit under Users.',
  ],
  too_much_stored: [
    409,
    'The services, bindings and values of {owner} would take more than the limit of {limit}. Delete or shorten a large one, or have an admin share the service.',
  ],
  definition_too_large: [
    413,
    "A service's settings may hold at most {limit} values. Divide it into several services.",
  ],
  too_many_nodes: [
    409,
    '{owner} may have at most {limit} nodes. Delete one, or have an admin raise the limit under Users.',
  ],
  too_many_services: [
    409,
    '{owner} may have at most {limit} services. Delete one, or have an admin raise the limit under Users.',
  ],
  key_expired: [401, 'This key has expired. Create a new one in Settings.'],
  key_out_of_scope: [
    403,
    "This key belongs to one node, and works only on that node's own routes. Use a key that is not limited to a node.",
  ],
  key_context_only: [403, "This key can only read its node's context. Make another key for anything else."],
  key_may_not_chat: [403, 'This key may not use the chat provider. Make a key for the node that may chat.'],
  too_many_attempts: [429, 'Too many attempts. Try again in {seconds} seconds.'],
  key_not_found: [404, 'There is no such API key. It may have been revoked.'],

  // Nodes, services and bindings
  node_not_found: [404, 'There is no such node. It may have been deleted.'],
  service_not_found: [404, 'There is no such service. It may have been deleted.'],
  binding_not_found: [404, 'This node has no such binding. It may have been removed.'],
  prompt_not_found: [404, 'This node has no such prompt. List its prompts again.'],
  resource_not_found: [404, 'This node has no such resource. List its resources again.'],
  name_taken: [409, 'The name "{name}" is taken. Choose another.'],
  address_taken: [
    409,
    'The node "{name}" already has this address. Bind more services to that node instead.',
  ],
  address_in_use: [
    409,
    'This address is already in use on this gateway. If the agent is yours, copy a new address from the Xiaozhi console, or ask an admin.',
  ],
  address_of_other: [
    409,
    "{count} of the file's addresses belong to nodes of users who are not admins, and are left to them.",
  ],
  already_bound: [409, 'The service "{name}" is already bound to this node.'],
  rule_tool_unknown: [
    400,
    'The service has no tool {name}, so it can have no rule. The nearest is {nearest}.',
  ],
  rule_without_catalog: [
    400,
    'No tools of this service are known, so the rule for {name} cannot be checked. Get the service working, and save again.',
  ],
  rule_unfit: [400, 'The rule for {name} cannot be applied. {reason}'],
  select_invalid: [
    400,
    'The selection for {name} is not valid JMESPath ({reason}). Correct it. A key in Chinese, or with a space or a dash, needs double quotes.',
  ],
  tool_withheld: [400, '{name} is withheld, because a rule does not fit it. {reason}'],
  bounds_contradict: [
    400,
    'For {parameter} of {name}, the rules, the fixed argument or the choice of devices contradict each other. Change one of them.',
  ],
  fixed_argument_unfit: [400, 'A fixed argument does not fit. {reason}'],
  webhook_missing: [
    400,
    'No channel gets alerts, so requests for approval appear only in the dashboard. Add one under Messages.',
  ],
  public_url_missing: [
    400,
    "An approval's link will open only on this machine. An admin can change that in Settings, under Phones and other devices.",
  ],
  time_zone_missing: [
    400,
    "No time zone is set, so hours and days follow this machine's, which is {timeZone}. Choose one under Settings.",
  ],
  approval_not_found: [404, 'There is no such approval. Its link is incomplete, or more than a day old.'],
  approval_decided: [409, 'This request has already been decided, so nothing was changed.'],
  decision_unconfirmed: [
    503,
    'The database has not confirmed this decision. If it was stored, it takes effect when the database is back. Look at the approval again then.',
  ],
  approval_expired: [
    409,
    'This request was not decided within ten minutes, and has expired. The speaker must ask again.',
  ],
  edit_conflict: [
    409,
    '"{field}" was changed elsewhere after you read it, so nothing was saved. It is now: {value}',
  ],
  conversation_moved_on: [
    409,
    'This conversation has gone on elsewhere, so nothing was sent. Read what is new, and send again.',
  ],
  changed_meanwhile: [409, 'Another request changed this at the same moment. Try again.'],
  address_required: [409, 'This node has no endpoint address. Add one, then enable it.'],
  address_malformed: [
    400,
    'An endpoint address starts with wss:// or ws:// and has no spaces or "#". Copy it whole from the Xiaozhi console.',
  ],
  address_placeholder: [
    400,
    'This is a placeholder. Replace it with the endpoint address from the Xiaozhi console.',
  ],
  address_is_service_url: [
    400,
    'This looks like a service URL. An endpoint address starts with wss:// or ws://; add this one as a service.',
  ],
  url_malformed: [400, 'This needs a url that starts with https:// or http://.'],
  url_is_endpoint_address: [
    400,
    'This looks like an endpoint address. A service URL starts with https:// or http://; give this one to a node.',
  ],
  mask_without_secret: [400, 'This holds *** where no secret is stored. Enter the real value.'],
  secret_moved: [400, 'A stored secret is not sent to another host. Enter the secret again.'],
  credentials_moved: [
    400,
    "Nodes have credentials stored for this service ({count}), and those are not sent to another host. Remove them on the nodes' pages, change the address, and enter them again.",
  ],
  entry_secret_moved: [
    400,
    'An entry of {path} would send its stored key to another host. Change the address in that file, or give the variable with the key again in the same step.',
  ],
  document_moved: [
    400,
    'The OpenAPI document now names {host}, and a stored secret is not sent to another host. To use that host, give the service its URL, and enter the secret again.',
  ],
  command_required: [400, 'A stdio service needs a command to run.'],
  secret_required: [400, 'This kind of sign-in needs its key or secret.'],
  stdio_forbidden: [
    403,
    'This gateway runs no program that is added over the API. Put it in the config file, or unset SWITCHBOARD_ALLOW_STDIO.',
  ],
  service_read_only: [
    409,
    'This service comes with Switchboard or from its command line, so it can only be switched on and off.',
  ],
  demo_speaker_offline: [409, 'The simulated speaker is not connected. Enable the node Kitchen first.'],
  service_disabled: [
    409,
    'This service is switched off, overridden or gone from its file. Enable it or put it back first.',
  ],

  // Imports and config files
  import_empty: [
    400,
    'No endpoint address was found. Give one node on each line: a name, then an address that starts with wss://.',
  ],
  import_not_text: [400, 'This is not a text file. In a spreadsheet, choose "Save as" and then CSV.'],
  import_open_quote: [400, 'A quotation mark on line {line} is never closed. Close it or remove it.'],
  import_too_many_errors: [
    400,
    'More than {limit} rows are wrong, the first on line {line}, so nothing was imported. Check that this is the right file.',
  ],
  import_long_line: [
    400,
    'Line {line} is longer than the limit of {limit} characters. Give one node on each line.',
  ],
  row_without_address: [
    400,
    'This row has no endpoint address. Add one that starts with wss://, or remove the row.',
  ],
  row_repeated: [400, 'Line {line} has the same name or address. Keep one of the two.'],
  config_missing: [
    409,
    "The config file {path} is gone. Put it back, or create it with '{}' in it to let its services and addresses go.",
  ],
  config_section_unknown: [
    400,
    'This key holds services, but only "mcpServers" is read. Correct its name. The services that were running stay.',
  ],
  config_unreadable: [
    400,
    'The config file {path} cannot be read ({reason}). Check its path and permissions.',
  ],
  config_read_only: [
    409,
    'The config file {path} is read-only, is shared by replicas, repeats a key, or is not valid JSON in UTF-8. Change it in an editor.',
  ],
  config_without_services: [
    400,
    'No service was found. Paste a URL, a command such as npx or curl, or a config with "mcpServers".',
  ],
  config_too_many_errors: [
    400,
    'More than {limit} entries are wrong, so none was read. Check that this is the right file.',
  ],
  variable_missing: [
    400,
    'The variable {name} is not set. Give its value on the Services page. For a config file, a line "{name}=…" in a .env file beside it works too.',
  ],
  placeholder_in_variable: [
    409,
    'This placeholder is the value of a variable. Replace it where that is set, such as the .env beside the config file.',
  ],
  other_api: [
    409,
    'This request does not fit the address or the keys of that service. Add it as a service of its own.',
  ],
  key_for_other: [
    400,
    'That node belongs to someone else, who would call with your key. Choose a node of your own.',
  ],
  value_unknown: [400, 'The service has no value named {name}. Use a name from its settings.'],
  need_unknown: [
    409,
    'The service does not need a value for {name}. It may have been given meanwhile, so look again.',
  ],
  alternative_left_out: [
    400,
    'The text also gives another way to run it ({target}), which is left out. To use that one, paste only its block.',
  ],
  registry_unavailable: [
    502,
    'The MCP Registry gave no usable answer ({reason}), so only templates are shown.',
  ],
  registry_entries_left_out: [
    502,
    '{count} entries of the MCP Registry are left out, since they cannot be run here or cannot be read.',
  ],
  key_ignored: [400, '"{key}" is not carried over, and has no effect here.'],
  timeout_unit: [
    400,
    '"timeout": {given} names no unit, and was taken as {unit, select, seconds {seconds} other {milliseconds}}: a call may run for {seconds} s. To be exact, write "timeoutMs".',
  ],
  reference_unfilled: [
    400,
    '{reference} in "{key}" is not filled in, and is used as it stands. For a variable, set it and write $\'{NAME}\'.',
  ],
  address_left_out: [
    400,
    'This endpoint is switched off, or gets only a group of the services, so it is left out. Add it as a node, and choose its services.',
  ],
  env_unreadable: [400, 'This file of variables cannot be read ({reason}). Check its path and permissions.'],
  env_line_unreadable: [
    400,
    'Line {line} does not set a variable. Write it as NAME=value, close its quotes, and save the file as UTF-8.',
  ],
  env_reference_unset: [
    400,
    'Line {line} refers to a variable that is not set, so that part of its value is empty. Set the variable on an earlier line.',
  ],
  env_quotes_curly: [
    400,
    'The curly quotes on line {line} are part of the value. Remove them, or type straight ones.',
  ],
  env_path_escaped: [
    400,
    'In the double quotes on line {line}, a backslash before n, t or a like letter is an escape. Put a path in single quotes.',
  ],
  config_yaml_syntax: [
    400,
    'The config is not valid YAML at line {line}, column {column}. Correct it there.',
  ],
  config_format_unknown: [
    400,
    'This is not a config. Write "mcpServers" in JSON or YAML, or MCP_ENDPOINT in a .env, and save it as UTF-8.',
  ],
  read_as_gbk: [
    400,
    'This file is not in UTF-8, so it is read as Chinese GBK. If it is in another encoding, its values are garbled: save it as UTF-8.',
  ],
  config_toml_syntax: [
    400,
    'The config is not valid TOML at line {line}, column {column}. Correct it there.',
  ],
  config_syntax: [
    400,
    'The config is not valid JSON at line {line}, column {column} ({reason}). Correct it there.',
  ],

  // Backups
  backup_unknown: [
    400,
    'This is not a Switchboard backup. Give a file that Settings or "switchboard backup" made.',
  ],
  backup_damaged: [400, 'The backup is cut off or damaged. Copy it again, or use another one.'],
  backup_newer: [400, 'The backup was written by a newer Switchboard (format {version}). Upgrade this one.'],
  backup_other_key: [
    400,
    'This automatic backup is sealed with the key of another gateway. Use a backup that has a passphrase.',
  ],
  backup_too_large: [
    413,
    'The backup is larger than the limit of {limit} here. Use "switchboard backup" and "switchboard restore" on the server.',
  ],
  backup_has_program: [
    403,
    'This gateway runs no program that is added over the API, and the backup would add {name}. Use "switchboard restore" on the server.',
  ],
  backup_needs_login: [
    403,
    'A backup holds every secret, so no key may make or restore one. Log in as an admin.',
  ],
  wrong_passphrase: [400, 'The passphrase is wrong. Give the one that this backup was written with.'],

  // Profiles, and what is each node's own
  profile_not_found: [404, 'There is no such profile. It may have been deleted.'],
  profile_unknown: [400, 'There is no profile named {name}. Create it first, or correct the name.'],
  column_not_variable: [
    400,
    'Column {number} cannot be a variable, since it is not there or has another use. Preview the import again.',
  ],
  left_to_profile: [
    400,
    "Some of the file's nodes have this service from their profile, so the file does not bind it to them.",
  ],
  profile_in_use: [
    409,
    '{count} nodes follow this profile, and would lose its services and rules. To delete it all the same, send that number as nodeCount.',
  ],
  bound_by_profile: [
    409,
    'The node has {name} from its profile, whose choices and rules hold. Change the profile, or press "Customise" on the node.',
  ],
  loosens_profile: [
    403,
    "That would allow more than the profile does for {name}. You can only restrict it further: ask the profile's owner or an admin.",
  ],
  not_of_profile: [409, "This binding is the node's own already. Reload the page."],
  off_in_profile: [409, '{name} is switched off in the profile. Switch it on there.'],
  program_shared: [
    400,
    "The nodes that use {name} share one program, and so whatever it remembers. To keep them apart, put the node's id into the path of its file, or give each node its own.",
  ],
  placeholder_misplaced: [
    400,
    "A node's value cannot stand in a command, a script, a folder, or the scheme, host or port of a URL. Put it into a path, a header, an argument or a variable.",
  ],
  credential_shown: [
    400,
    'A credential cannot stand in a fixed value or a rule, since those are shown. Put it into the settings of the service.',
  ],
  value_lacking: [409, "The node has no value for {name}. Give it on the node's page."],
  value_unfit: [
    409,
    "The node's value for {name} does not fit its place: it would change a path, or be taken for an option. Change the value.",
  ],
  no_node_with_values: [
    409,
    'Its tools are read with the values of a node, and no node has them yet. Give them on the page of a node that binds it.',
  ],
  connection_share_used: [
    503,
    'This account is using its whole share of the connections that nodes may have of their own. Try again when one of its calls has ended.',
  ],
  connections_busy: [
    503,
    'All {limit} connections that nodes may have of their own are in use. Try again shortly.',
  ],

  // Web services
  web_without_tools: [400, 'A web service needs a request, or an OpenAPI document. Add one.'],
  base_url_needed: [
    400,
    'The address of the API is not known. Give its base URL, such as https://example.com/api.',
  ],
  body_not_json: [
    400,
    'The body is not valid JSON. Correct it, or set the header Content-Type to what it is.',
  ],
  document_unavailable: [
    502,
    'The OpenAPI document could not be fetched ({reason}). Check its URL. If it needs the key, give a base URL on the same host.',
  ],
  document_unreadable: [
    400,
    'This cannot be read as an OpenAPI document ({reason}). Give the JSON or YAML file itself, of version 2.0, 3.0 or 3.1.',
  ],
  document_not_read: [
    409,
    'Its OpenAPI document has not been read since its settings changed. Press Sync on its row.',
  ],
  operation_unusable: [502, '{name} cannot be used as a tool ({reason}).'],
  provider_unnamed: [
    400,
    'Nothing says who issues its OAuth tokens. Give the token URL or the issuer in its settings.',
  ],
  failure_test_broken: [
    502,
    'Its "failsWhen" could not be applied to the answer ({reason}). Correct the expression.',
  ],
  argument_missing: [400, 'The argument {name} is missing. Call it again with that.'],
  argument_not_single: [400, 'The argument {name} takes a single value, and not a list or an object.'],
  argument_not_object: [400, 'The argument {name} takes an object.'],
  argument_not_for_path: [
    400,
    'The argument {name} is part of a path, so it cannot be empty or hold "." or ".." as a step.',
  ],
  argument_not_for_header: [400, 'The argument {name} goes into a header, so it must be one line of text.'],
  argument_unknown: [
    400,
    'The tool has no argument {name}, so nothing was sent. Call it again without that.',
  ],
  argument_not_sendable: [
    400,
    'The argument {name} cannot be sent with {part} in it, since the API would misread that. Leave it out, or write it another way.',
  ],
  argument_key_unknown: [400, 'The argument {name} has no field {key}. Leave that out.'],
  tool_not_in_service: [404, 'The service has no tool {name}.'],
  curl_unreadable: [
    400,
    'The curl command cannot be read ({reason}). Copy all of it, as "bash" if there is a choice.',
  ],
  curl_not_carried: [
    400,
    'The curl command has {option}, which a tool cannot send as curl would. Take it out, or write the request by hand as a web API.',
  ],
  curl_reads_file: [
    400,
    'The curl command sends the file {name}, which a tool cannot. Put the text of the body in its place.',
  ],
  tool_names_differ: [
    400,
    'It switches off tools whose names may be different here, so it starts switched off. Enable it, and choose its tools on each node.',
  ],
  service_derived: [409, 'This service comes from "customMCP" in {path}. Change it there.'],
  file_not_unicode: [400, 'This file cannot be read as text. Save it as UTF-8.'],
  custom_tool_left_out: [
    400,
    'Of the tools under "customMCP", only Coze workflows carry over, so this one is left out.',
  ],

  // Chat
  provider_missing: [409, 'No chat provider is set. Add one in Settings.'],
  provider_forbidden: [403, 'Members may not use the chat provider. An admin can allow it in Settings.'],
  provider_unreachable: [502, 'The chat provider cannot be reached. Tell an admin, who can see why.'],
  provider_error: [502, 'The chat provider answered HTTP {status}: {reason}'],
  provider_timeout: [
    504,
    'The provider gave no answer within {seconds} seconds. Check its URL, and that the model is loaded.',
  ],
  provider_broke_off: [502, 'The chat provider gave no complete answer. Check its base URL, and try again.'],
  phrases_incomplete: [
    502,
    'The chat provider gave no usable phrases for {count, plural, one {# tool} other {# tools}}. Any others are saved. Ask again, or choose another model in Settings.',
  ],
  phrases_being_written: [409, 'The chat provider is already writing phrases for this service.'],
  too_many_phrases: [409, 'This service has no room for more phrases. Remove some first.'],
  too_many_rounds: [
    422,
    'The model still asked for tools after the limit of {limit} rounds. Ask for less at once.',
  ],
  conversation_not_found: [404, 'There is no such conversation. It may have been deleted.'],
  conversation_too_long: [413, 'This conversation has grown past the limit of {limit}. Start a new one.'],

  // Reaching an endpoint or a service
  host_not_found: [502, "The host name {host} was not found. Check its spelling and this machine's DNS."],
  connection_refused: [
    502,
    '{host} refused the connection. Check that it is running and that the port is right.',
  ],
  tls_failed: [
    502,
    "The secure connection to {host} failed ({reason}). Check its certificate and this machine's clock. A service or a node can trust a certificate of your own by its fingerprint.",
  ],
  connect_timeout: [504, '{host} did not answer in time. Check the network and any firewall.'],
  proxy_rejected: [
    502,
    'The proxy {proxy} wants a user and a password (HTTP 407). Write them into HTTPS_PROXY and HTTP_PROXY, as http://user:password@{proxy}.',
  ],
  proxy_failed: [
    502,
    'The proxy {proxy} answered HTTP {status} for {host}. Check that it runs and that the proxy can reach it, or list it in NO_PROXY.',
  ],
  network_failed: [502, 'The connection to {host} failed ({reason}). Check the network.'],
  network_forbidden: [
    403,
    "{host} is on the gateway's own machine or a private network, which members cannot reach. Use a public address, or ask an admin to allow it in SWITCHBOARD_MEMBER_NETWORKS.",
  ],

  // An endpoint's socket
  token_rejected: [
    502,
    'The endpoint rejected the token ({reason}). Copy a fresh address from the Xiaozhi console.',
  ],
  upgrade_refused: [502, 'The endpoint answered HTTP {status} and opened no WebSocket. Check the address.'],
  endpoint_closed: [502, 'The endpoint closed the connection with code {closeCode} ({reason}).'],
  endpoint_replaced: [
    502,
    'The endpoint closed the connection, because another one came with the same token.',
  ],
  endpoint_silent: [
    504,
    'The endpoint stopped answering pings. The network between may have dropped the connection.',
  ],
  endpoint_deaf: [
    502,
    'The relay kept the connection open, but passed nothing on to it. That follows a network reset, or another bridge on the same token.',
  ],
  endpoint_taken: [502, 'The relay passes requests on to another bridge that uses the same token.'],
  frame_too_large: [502, 'The endpoint sent a frame larger than the limit of {limit}.'],
  gateway_crashed: [503, 'Switchboard stopped without closing this connection.'],

  // A service
  service_rejected: [502, 'The service refused our credentials (HTTP {status}: {reason}). Check its key.'],
  service_http_error: [502, 'The service answered HTTP {status} ({reason}).'],
  service_not_mcp: [
    502,
    'The URL answers, but not as an MCP server ({reason}). MCP URLs often end in /mcp or /sse.',
  ],
  service_unreadable: [
    502,
    'The service sent an answer that cannot be read ({reason}). Check its log, and any proxy in front of it.',
  ],
  service_redirects: [
    502,
    'The URL redirects to {url} (HTTP {status}), and credentials are not sent on. If that is the service, enter it as the URL. If it is a login page, the service needs a key.',
  ],
  sse_address_foreign: [
    502,
    "The service's stream asks for messages at {address}, which is on another host. Enter {url} as the URL if this machine can reach that, or tell the service its public address.",
  ],
  sse_address_missing: [
    502,
    "The service's stream asks for messages at {address}, which answers HTTP {status}. A proxy in front of it may not pass that path on: enter the service's own URL, or its Streamable HTTP one.",
  ],
  task_unfinished: [502, "The service's task gave no result ({status}: {reason})."],
  not_a_bridge: [409, 'Only a bridge has an address to dial.'],
  bridge_offline: [502, 'Its computer is off, or its script is not running there.'],
  bridge_lost: [502, 'The connection to its computer was lost.'],
  bridge_program_failed: [
    502,
    "Its computer has connected, but the script did not start. Look at the script's output there. {reason}",
  ],
  bridge_program_ended: [502, 'It ended before it listed its tools.'],
  bridge_call_too_large: [413, 'A call through a bridge can take at most {limit}.'],
  service_wants_more: [
    502,
    'The service asks for something other than an answer from its user, or keeps asking.',
  ],
  service_asks_otherwise: [
    502,
    'The tool stopped at a question that it can ask only in an older version of MCP. Switchboard now uses that version, so make the call again.',
  ],
  service_timeout: [504, 'The service did not answer within {seconds} seconds.'],
  service_broke_off: [502, 'The service broke off before its answer was complete.'],
  service_error: [502, 'The service reported an error: {reason}'],
  shared_service_failed: [502, 'The shared service is not working. Tell an admin, who can see why.'],
  reply_too_large: [502, "The service's reply is larger than the limit of {limit}."],
  reply_too_many_values: [
    502,
    "The service's reply holds more than the limit of {limit} values. Ask for less.",
  ],
  replies_too_large: [
    502,
    'Large replies that arrive together passed the limit of {limit}. Ask for less, or for one at a time.',
  ],
  catalog_too_large: [502, 'The service lists more than the limit of {limit} entries. Have it offer fewer.'],
  catalog_too_big: [
    502,
    "The service's lists are together larger than the limit of {limit}. Have it offer less.",
  ],
  entry_malformed: [502, '{name} was left out, because its definition is malformed ({reason}).'],
  program_not_started: [502, 'The program {command} could not be started ({reason}). {advice}'],
  folder_not_found: [502, 'The working folder {path} does not exist. Create it, or choose another.'],
  program_exited: [502, 'The program ended ({status}). It last said: {reason}'],
  package_not_installed: [
    502,
    'The package {name} could not be installed. Check its name and version, and that this computer reaches its registry. In China, choose a mirror in Settings. The installer said: {reason}',
  ],
  module_not_installed: [
    502,
    'The script needs the Python module {name}, which is not installed. Unless that is a file of your own, run this command and then press Restart: {fixCommand}',
  ],
  module_not_found: [
    502,
    'Python cannot find the module {name}. If it is a file of your own, put it beside the script. Otherwise, install the versions of Python and of the packages that the script was written for.',
  ],
  script_not_found: [502, 'The script {path} does not exist. Put it back, or give its new path.'],
  script_invalid: [502, 'The script cannot start. Correct line {line} of {file}, and save it: {reason}'],
  script_failed: [502, 'The script ended with an error at line {line} of {file}: {reason}'],
  script_lacks_module: [
    502,
    'Its script lacks the module {name}, and the Services page tells its owner what to do.',
  ],
  script_broken: [502, 'Its script has an error, which the dashboard shows to its owner.'],
  program_silent: [
    504,
    'The program runs, but did not answer as an MCP server in time. It last said: {reason}',
  ],
  sign_in_required: [502, 'The service needs you to sign in again. Do so on the Services page.'],
  sign_in_offered: [
    502,
    'The service asks you to sign in. Press "Sign in", or give it an API key if you have one.',
  ],
  sign_in_cancelled: [
    400,
    'The sign-in was cancelled, or the provider did not allow it. You can start it again.',
  ],
  sign_in_unavailable: [
    502,
    "The service's sign-in provider gave no usable answer (HTTP {status}). Try again later.",
  ],
  sign_in_failed: [502, 'Signing in to the service failed ({reason}). Check its OAuth settings.'],
  sign_in_unsupported: [
    502,
    'Switchboard cannot register with this service for a sign-in. Enter a client ID, or choose API key. For Home Assistant, the key is a long-lived access token, from the Security tab of your profile.',
  ],
  sign_in_insecure: [
    502,
    "This sign-in would send its tokens over plain HTTP. Use the service's https:// URL, or choose API key. For Home Assistant, the key is a long-lived access token, from the Security tab of your profile.",
  ],
  scope_needs_sign_in: [
    502,
    'The service needs a further permission (scope {scope}). Sign in again on the Services page, which then asks for it.',
  ],
  scope_missing: [
    502,
    'The service needs a further permission (scope {scope}). Add it to the scope in its settings.',
  ],
  sign_in_unexpected: [400, 'This sign-in was not started here, or is already over. Start it again.'],
  cancelled: [499, 'The caller cancelled the request.'],

  // Channels and messages
  webhook_refused: [
    502,
    "The receiver refused the message (HTTP {status}: {reason}). {status, select, 429 {It has had too many, and needs a pause.} other {Check the channel's kind, address and key.}}",
  ],
  channel_not_found: [404, "There is no such channel. A node can use only its owner's channels."],
  too_many_channels: [409, 'A member may have at most {limit} channels. Delete one first.'],
  entity_unavailable: [
    502,
    'Home Assistant has no entity {name}, or it is unavailable. Check its id, and that the device is on.',
  ],
  message_dropped: [409, '{reason}'],
  too_many_announcements: [429, 'A node takes at most {limit} messages in an hour. Try again later.'],

  // Everyday services
  reminder_not_found: [404, 'There is no such reminder. It may have fired or been cancelled.'],
  too_many_reminders: [
    409,
    'Nothing was set, since the limit of {limit, number} is reached. Cancel some first.',
  ],
  notebook_not_found: [
    404,
    'These lists are no longer there. Their node or their service may have been deleted.',
  ],
  note_not_found: [404, 'There is no such note. It may have been deleted.'],
  notebook_full: [
    409,
    'Nothing was added, since the limit of {limit, number} items or notes would be passed. Remove some first.',
  ],
  notebooks_full: [
    409,
    "Nothing was added, since this owner's lists and notes would pass the limit of {limit}. Remove some first.",
  ],
  memory_file_damaged: [
    422,
    'Line {line} of {path} is not an entity or a relation, so nothing was copied. Correct or delete that line.',
  ],
  feed_unavailable: [502, 'The feed could not be downloaded ({reason}). Check its URL, or try again later.'],
  feed_unreadable: [502, 'That is no RSS, Atom or JSON feed, and no page that links to one. Check its URL.'],
  feed_leads_inside: [
    502,
    'The feed redirects from the internet into a private network, which is not followed. Give its final URL.',
  ],
  feed_failed: [502, 'The feed {name} cannot be read. {reason}'],
  news_unavailable: [
    502,
    'There is no news just now, since these feeds could not be read: {names}. Try again in a minute.',
  ],
} as const satisfies Record<string, readonly [status: number, sentence: string]>;

export type ProblemCode = keyof typeof problemCodes;

import type { ProblemCode } from './problem-codes.js';

/** The type demands a sentence for every code that the gateway has. */
export const chineseProblems: Record<ProblemCode, string> = {
  invalid_input: '{{reasonZh}}',
  invalid_json: '请求内容不是有效的 JSON。请以 Content-Type: application/json 发送 JSON。',
  invalid_url: '网址里的 % 后面不是有效的字符编码。请按 UTF-8 编码，普通的 % 要写成 %25。',
  request_unreadable: '无法读取这个请求（{{reason}}）。请检查请求头，并以 UTF-8 发送内容。',
  too_deep: '输入的嵌套超过 {{limit}} 层，请简化结构。',
  too_large: '输入超过 {{limit}} 的上限，请分批发送。',
  route_not_found: '没有这个接口，/api/docs 列出了全部接口。',
  database_away: '数据库没有响应。已连接的节点仍在工作，请稍后再试。',
  disk_full: '磁盘已满，无法保存，请释放一些空间。已连接的节点仍在工作。',
  internal_error: 'Switchboard 遇到意外错误，详情见日志。',

  login_required: '请先登录。',
  wrong_password: '密码不正确。如果忘记了密码，请在服务器上运行“switchboard reset-password”。',
  wrong_setup_code: '设置码不正确或已被使用。重启 Switchboard 会打印新的设置码。',
  setup_required: '还没有设置密码，请打开 Switchboard 启动时打印的链接。',
  foreign_origin: '请求来自其他来源的页面。请从该地址登录，或使用 API 密钥。',
  key_out_of_scope: '这个密钥只属于一个节点，只能用于该节点自己的接口。请使用管理员密钥。',
  too_many_attempts: '尝试次数过多，请在 {{seconds}} 秒后再试。',
  key_not_found: '没有这个 API 密钥，它可能已被撤销。',

  node_not_found: '没有这个节点，它可能已被删除。',
  service_not_found: '没有这个服务，它可能已被删除。',
  binding_not_found: '该节点没有这个绑定，它可能已被移除。',
  prompt_not_found: '这个节点没有该提示词，请重新获取列表。',
  resource_not_found: '这个节点没有该资源，请重新获取列表。',
  name_taken: '名称“{{name}}”已被使用，请换一个。',
  address_taken: '节点“{{name}}”已在使用这个地址，请把服务绑定到该节点。',
  already_bound: '服务“{{name}}”已经绑定到这个节点。',
  edit_conflict: '“{{field}}”已在别处被修改，因此没有保存。它现在是：{{value}}',
  conversation_moved_on: '这个对话已在别处继续，因此没有发送。请先查看新内容，再重新发送。',
  changed_meanwhile: '另一个请求同时修改了这项内容，请重试。',
  address_required: '这个节点还没有接入点地址，请先添加地址再启用。',
  address_malformed: '接入点地址以 wss:// 或 ws:// 开头，不含空格和“#”。请从小智控制台完整复制。',
  address_placeholder: '这只是占位文字，请换成小智控制台里的接入点地址。',
  address_is_service_url: '这看起来是服务网址。接入点地址以 wss:// 或 ws:// 开头；请把它添加为服务。',
  url_malformed: '这里需要一个以 https:// 或 http:// 开头的网址。',
  url_is_endpoint_address: '这看起来是接入点地址。服务网址以 https:// 或 http:// 开头；请把它填到节点上。',
  mask_without_secret: '这里填的是 ***，但没有已保存的密钥。请输入真实的值。',
  command_required: '本地程序类型的服务需要填写要运行的命令。',
  secret_required: '这种认证方式需要填写密钥。',
  stdio_forbidden: '这个网关不运行通过 API 添加的程序。请写进配置文件，或取消 SWITCHBOARD_ALLOW_STDIO。',
  service_read_only: '这个服务是内置的或来自命令行，只能启用或停用。',
  demo_speaker_offline: '模拟音箱未连接，请先启用节点 Kitchen。',
  service_disabled: '这个服务已停用、被覆盖或已不在文件中，请先启用或恢复。',

  import_empty: '没有找到接入点地址。每行写一个节点：先写名称，再写以 wss:// 开头的地址。',
  import_not_text: '这不是文本文件。请在表格软件里选择“另存为”CSV。',
  import_open_quote: '第 {{line}} 行的引号没有闭合，请补全或删除。',
  import_too_many_errors:
    '有误的行超过 {{limit}} 行（最早在第 {{line}} 行），因此没有导入任何内容。请确认文件是否正确。',
  import_long_line: '第 {{line}} 行超过 {{limit}} 个字符的上限，请每行只写一个节点。',
  row_without_address: '这一行没有接入点地址。请补上以 wss:// 开头的地址，或删除该行。',
  row_repeated: '与第 {{line}} 行的名称或地址重复，请只保留一行。',
  config_missing:
    '配置文件 {{path}} 不见了。请把它放回原处；如果不再需要其中的服务和地址，请新建一个内容为 {} 的文件。',
  config_section_unknown:
    '这个键里有服务，但只有“mcpServers”会被读取，请更正它的名称。正在运行的服务会保留。',
  config_unreadable: '无法读取配置文件 {{path}}（{{reason}}），请检查路径和权限。',
  config_read_only:
    '配置文件 {{path}} 是只读的、由多个副本共用、含有重复的键，或不是 UTF-8 编码的有效 JSON，请用编辑器修改。',
  config_without_services: '没有找到服务。请粘贴含有 "mcpServers" 的配置，或含有 "url" 或 "command" 的条目。',
  config_too_many_errors: '有误的条目超过 {{limit}} 个，因此没有读取任何条目。请确认文件是否正确。',
  variable_missing:
    '变量 {{name}} 未设置。请在配置文件所在目录的 .env 文件里加一行“{{name}}=…”（无需重启），或设置环境变量。',
  key_ignored: '“{{key}}”不会被导入，在这里不起作用。',
  reference_unfilled:
    '“{{key}}”里的 {{reference}} 没有被替换，将按原样使用。如果它是变量，请设置该变量并写成 ${NAME}。',
  address_left_out:
    '这个接入点已停用，或只使用一部分服务（分组），因此没有导入。请把它添加为节点并选择服务。',
  config_toml_syntax: '配置不是有效的 TOML（第 {{line}} 行第 {{column}} 列），请在那里更正。',
  config_syntax: '配置在第 {{line}} 行第 {{column}} 列不是有效的 JSON（{{reason}}），请在该处修正。',

  provider_missing: '还没有设置模型服务商，请在“设置”中添加。',
  provider_error: '模型服务商返回 HTTP {{status}}：{{reason}}',
  provider_timeout: '模型服务商在 {{seconds}} 秒内没有回答。请检查接口地址，并确认模型已加载。',
  provider_broke_off: '模型服务商没有给出完整的回答，请检查它的网址后重试。',
  too_many_rounds: '达到 {{limit}} 轮的上限后模型仍在调用工具，请减少一次提出的要求。',
  conversation_not_found: '没有这个对话，它可能已被删除。',
  conversation_too_long: '这个对话已超过 {{limit}} 的上限，请新建一个。',

  host_not_found: '找不到主机 {{host}}，请检查拼写和本机的 DNS。',
  connection_refused: '{{host}} 拒绝了连接，请确认它正在运行且端口正确。',
  tls_failed:
    '与 {{host}} 的安全连接失败（{{reason}}），请检查它的证书和本机时间。如果是你自己的证书，可以让服务或节点按指纹信任它。',
  connect_timeout: '{{host}} 没有及时响应，请检查网络和防火墙。',
  proxy_rejected:
    '代理 {{proxy}} 需要用户名和密码（HTTP 407）。请写入 HTTPS_PROXY 和 HTTP_PROXY，格式为 http://user:password@{{proxy}}。',
  proxy_failed:
    '代理 {{proxy}} 对 {{host}} 返回了 HTTP {{status}}。请确认它在运行且代理能访问它，或把它加入 NO_PROXY。',
  network_failed: '与 {{host}} 的连接失败（{{reason}}），请检查网络。',

  token_rejected: '接入点拒绝了令牌（{{reason}}），请从小智控制台重新复制地址。',
  upgrade_refused: '接入点返回 HTTP {{status}}，没有建立 WebSocket，请检查地址。',
  endpoint_closed: '接入点关闭了连接，代码 {{closeCode}}（{{reason}}）。',
  endpoint_replaced: '接入点关闭了连接，因为有另一个连接使用了同一个令牌。',
  endpoint_silent: '接入点不再回应心跳，连接可能已被中间的网络断开。',
  endpoint_deaf:
    '中继保持着连接，却不再转发任何消息。这通常发生在网络重置之后，或有其他桥接程序使用了同一个令牌。',
  frame_too_large: '接入点发来的数据帧超过 {{limit}} 的上限。',
  gateway_crashed: 'Switchboard 没有关闭这个连接就停止了。',

  service_rejected: '服务拒绝了我们的凭据（HTTP {{status}}：{{reason}}），请检查密钥。',
  service_http_error: '服务返回 HTTP {{status}}（{{reason}}）。',
  service_not_mcp: '这个网址有响应，但不是 MCP 服务（{{reason}}）。MCP 网址通常以 /mcp 或 /sse 结尾。',
  service_unreadable: '服务发来的回答无法读取（{{reason}}）。请查看它的日志，以及它前面的代理。',
  service_redirects:
    '这个网址重定向到 {{url}}（HTTP {{status}}），凭据不会被转发。如果那就是服务，请改填该网址；如果是登录页，说明服务需要密钥。',
  sse_address_foreign:
    '服务的事件流要求把消息发到另一个主机上的 {{address}}。如果本机能访问，请把网址改为 {{url}}；否则请为服务设置它的公开地址。',
  sse_address_missing:
    '服务的事件流要求把消息发到 {{address}}，但那里返回 HTTP {{status}}。它前面的代理可能没有转发这个路径：请改填服务自己的网址，或它的 Streamable HTTP 网址。',
  task_unfinished: '服务的任务没有给出结果（{{status}}：{{reason}}）。',
  service_timeout: '服务在 {{seconds}} 秒内没有响应。',
  service_broke_off: '服务在回答完成前中断了。',
  service_error: '服务报告了错误：{{reason}}',
  reply_too_large: '服务的回复超过 {{limit}} 的上限。',
  replies_too_large: '同时到达的大回复合计超过 {{limit}} 的上限。请减少请求的数据量，或逐个请求。',
  catalog_too_large: '服务列出的条目超过 {{limit}} 个的上限，请减少它提供的条目。',
  catalog_too_big: '服务的各个列表合计超过 {{limit}} 的上限，请减少它提供的内容。',
  entry_malformed: '{{name}} 的定义有误（{{reason}}），已被略过。',
  program_not_started: '无法启动程序 {{command}}（{{reason}}）。请先安装，或填写完整路径。',
  folder_not_found: '工作目录 {{path}} 不存在，请创建或另选一个。',
  program_exited: '程序已退出（{{status}}）。它最后的输出是：{{reason}}',
  program_silent: '程序在运行，但没有及时按 MCP 协议响应。它最后的输出是：{{reason}}',
  sign_in_required: '这个服务需要重新登录，请到“服务”页面登录。',
  sign_in_failed: '登录服务失败（{{reason}}），请检查 OAuth 设置。',
  sign_in_unsupported:
    'Switchboard 无法向这个服务注册以完成登录。请填写客户端 ID，或改用“API 密钥”。Home Assistant 的密钥是长期访问令牌，可在个人资料的“安全”页创建。',
  sign_in_insecure:
    '这次登录会通过明文 HTTP 传送令牌。请使用服务的 https:// 网址，或改用“API 密钥”。Home Assistant 的密钥是长期访问令牌，可在个人资料的“安全”页创建。',
  scope_needs_sign_in: '服务需要更多权限（{{scope}}）。请到“服务”页面重新登录，届时会申请该权限。',
  scope_missing: '服务需要更多权限（{{scope}}）。请把它加入服务设置里的权限范围。',
  sign_in_unexpected: '这次登录不是从这里发起的，或已经结束。请重新开始。',
  webhook_refused: 'Webhook 拒绝了消息（HTTP {{status}}：{{reason}}），请检查网址、格式和密钥。',
  cancelled: '调用方取消了请求。',
};

// Fills a gateway with a household of a given size, from a seeded generator.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { chunk } from 'es-toolkit/array';
import { range } from 'es-toolkit/math';
import { listen, startService, until } from './rig.js';

/** What a usual household has. A node's profile binds three of the services. */
export const USUAL = {
  nodes: 3,
  services: 4,
  toolsPerService: 12,
  profiles: 2,
  rulesPerBinding: 3,
  routines: 4,
  items: 30,
  notes: 20,
  stories: 30,
  reminders: 6,
  messages: 20,
  channels: 2,
  keys: 3,
  edits: 30,
  calls: 500,
};

const ENGLISH = `turn set read find send open close play stop show kitchen bedroom garage garden light fan heater door window
  parcel train weather music recipe battery calendar doctor school milk rice tomorrow evening weekly quiet warm spare`;
const CHINESE = `打开 关闭 查询 播放 提醒 发送 厨房 卧室 客厅 阳台 灯光 空调 窗帘 快递 火车 天气 音乐 菜谱 电池 日程 医生 学校 牛奶 大米 明天 晚上 每周 备用`;
const WORDS = [ENGLISH, CHINESE].map((words) => words.split(/\s+/));

/** Gives a function that writes so many words, in English or in Chinese. */
function writer(seed) {
  const below = (count) => (seed = (seed * 48_271) % 2_147_483_647) % count;
  return (length, language = below(2)) =>
    range(length)
      .map(() => WORDS[language][below(WORDS[language].length)])
      .join(language ? '' : ' ');
}

/** Plays a feed, a phone, a web API, and a model that makes the call in the last message and then repeats its result. */
function startOutside(size, say) {
  const story = () => `<item><title>${say(6)}</title><description>${say(120)}</description></item>`;
  const feed = `<rss version="2.0"><channel><title>News</title>${range(size.stories).map(story).join('')}</channel></rss>`;
  async function answer(request) {
    if (request.method === 'GET') return request.url === '/feed' ? feed : '{"data":[]}';
    const { messages, text = '{}' } = await json(request);
    if (!messages) return text;
    const { role, content } = messages.at(-1);
    const calls = [{ id: 'call', type: 'function', function: role === 'user' && JSON.parse(content) }];
    const message = { role: 'assistant', ...(role === 'user' ? { tool_calls: calls } : { content }) };
    return JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }] });
  }
  return createServer((request, response) => void answer(request).then((body) => response.end(body)));
}

/** Hands `live` the ids of what it has made, a function that writes texts, and an `api` that throws at a refusal. */
export async function furnished({ agents, request, findServiceId }, size, live) {
  const say = writer(20_270_104);
  async function api(path, method, body) {
    const response = await request(`/api${path}`, method, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} gave: ${text}`);
    return text && JSON.parse(text);
  }
  const post = (path, body) => api(path, 'POST', body);
  async function times(count, make) {
    const made = [];
    for (const n of range(count)) made.push(await make(n));
    return made;
  }
  async function addService(name, definition) {
    const { id } = await post('/mcp-services', { name, ...definition });
    await post(`/mcp-services/${id}/sync`);
    return id;
  }

  const outside = startOutside(size, say);
  const url = `http://127.0.0.1:${await listen(outside)}`;
  const servers = [outside];
  try {
    const services = await times(size.services, async (n) => {
      const service = await startService();
      servers.push(service.server);
      const parameter = () => ({ type: 'string', description: say(8) });
      service.tools = range(size.toolsPerService).map((index) => ({
        name: `${say(2, 0).replace(' ', '_')}_${n}_${index}`,
        description: say(25),
        inputSchema: { type: 'object', properties: { text: parameter(), room: parameter() } },
      }));
      const serviceId = await addService(`${say(2)} ${n}`, { url: service.url });
      const rule = { arguments: { room: { allowed: [say(1, 0), say(1, 1)] } } };
      const ruled = service.tools.slice(0, size.rulesPerBinding).map(({ name }) => [name, rule]);
      return { serviceId, rules: Object.fromEntries(ruled) };
    });
    const instant = await findServiceId();
    const steps = range(3).map((n) => ({
      serviceId: instant,
      tool: 'echo0',
      arguments: { text: say(3 + n) },
    }));
    const routines = range(size.routines).map((n) => ({ name: `routine_${n}`, description: say(8), steps }));
    const web = {
      name: 'web',
      description: say(8),
      method: 'POST',
      path: '/',
      body: { text: '{{arg.text}}' },
    };
    const common = [
      await addService('routines', { routines }),
      await addService('web', { url, requests: [web] }),
      await addService('news', { everyday: 'news', feeds: [{ name: 'News', url: `${url}/feed` }] }),
    ];
    for (const name of ['clock', 'calculator', 'lists', 'reminders', 'messages'])
      common.push(await addService(name, { everyday: name }));

    const profiles = await times(size.profiles, async (n) => {
      const { id } = await post('/profiles', { name: `${say(2)} ${n}` });
      const own = range(3).map((index) => services[(n + index) % services.length]);
      for (const binding of [...own, ...common.map((serviceId) => ({ serviceId }))])
        await post(`/profiles/${id}/bindings`, { tools: null, rules: {}, ...binding });
      return id;
    });
    const channels = await times(size.channels, (n) =>
      post('/channels', { name: `${say(1)} ${n}`, kind: 'json', url }),
    );
    const nodes = await times(size.nodes, async (n) => {
      const [{ id }] = (await api(`/mcp-servers?limit=1&offset=${n}`)).items;
      const channelIds = [channels[n % channels.length].id];
      const profileId = profiles[n % profiles.length];
      await api(`/mcp-servers/${id}`, 'PATCH', { profileId, channelIds, listing: 'fit' });
      return id;
    });
    const nodeAt = (n) => nodes[n % nodes.length];
    const bindings = await times(size.nodes, async (n) => {
      const path = `/mcp-servers/${nodes[n]}/bindings`;
      const { id } = (await api(path)).items.find(({ serviceId }) => serviceId === instant);
      await api(`${path}/${id}`, 'PATCH', {
        overrides: { echo1: { select: 'rows[0].name' } },
        rules: {
          echo2: { limit: { calls: 100_000, per: 'day' } },
          echo3: { access: 'confirm' },
          echo4: { access: 'approve' },
        },
      });
      return id;
    });
    await api('/settings', 'PATCH', { tokenBudget: 2000 });
    await api('/chat-provider', 'PUT', { baseUrl: url, model: 'scripted' });

    const notebook = (await api('/notebooks')).items[0].id;
    const things = range(size.items).map((n) => `${say(2)} ${n}`);
    for (const items of chunk(things, 50)) await post('/lists/add', { notebook, items });
    await times(size.notes, () => post('/notes', { notebook, text: say(12) }));
    await times(size.reminders, (n) =>
      post('/reminders', { nodeId: nodeAt(n), text: say(5), inMinutes: 600 + n }),
    );
    await times(size.messages, (n) => post(`/mcp-servers/${nodeAt(n)}/announce`, { text: say(8) }));
    await times(size.keys, (n) => post('/keys', { name: `${say(1)} ${n}`, nodeId: nodeAt(n) }));
    await times(size.edits, (n) => api(`/mcp-servers/${nodeAt(n)}`, 'PATCH', { description: say(6) }));
    await times(size.calls, (n) =>
      post(`/mcp-servers/${nodeAt(n)}/call`, { name: `echo${5 + (n % 15)}`, arguments: { text: say(10) } }),
    );
    await post(`/mcp-servers/${nodes[0]}/call`, { name: 'echo4', arguments: { text: say(3) } });
    await until(() => agents.every(({ tools }) => tools));
    const ids = {
      'mcp-servers': nodes[0],
      'mcp-services': services[0].serviceId,
      profiles: profiles[0],
      unbound: services[3].serviceId,
      channels: channels[0].id,
      approvals: (await api('/approvals')).items[0].id,
      users: (await api('/users')).items[0].id,
      conversations: (await post('/conversations', { nodeId: nodes[0] })).id,
    };
    return await live({ api, say, ids, nodes, notebook, bindingId: bindings[0] });
  } finally {
    for (const server of servers) server.close().closeAllConnections();
  }
}

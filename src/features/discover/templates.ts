// Services that suit a speaker. `npm run check:templates` installs and starts the packaged ones.
import { type Translate, translator } from '../../contracts/language.js';
import type { Rules } from '../../contracts/rules.js';
import type { Defaults } from '../../engine/state/records.js';
import { COZE_URL, cozeRequest, difyRequest } from '../config-files/workflows.js';
import type { EverydayConfig } from '../everyday/everyday-config.js';
import type { TemplateDto } from './discover.dto.js';
import { referenceTo, type SnippetEntry, type SnippetInput, snippetOf } from './snippet.js';

interface Template extends Pick<
  TemplateDto,
  'id' | 'name' | 'description' | 'maker' | 'homepage' | 'keyUrl' | 'rules' | 'inputsKey'
> {
  /** Left out for one that was started. */
  check?: 'read';
  entry: SnippetEntry;
  inputs?: SnippetInput[];
  /** Left out for Home Assistant, whose tools follow from a binding's `devices`. */
  tools?: string[];
}

const KEY = referenceTo('key');
const npx = (pinned: string, env?: Record<string, string>, ...args: string[]): SnippetEntry => ({
  command: 'npx',
  args: ['-y', pinned, ...args],
  env,
});
const confirming = (...tools: string[]): Rules =>
  Object.fromEntries(tools.map((tool) => [tool, { access: 'confirm' }]));
/** For a service that charges by the call. */
const METERED: Rules = { '*': { limit: { calls: 30, per: 'hour' } } };

/** @param home the gateway's own folder */
export const shippedTemplates = (t: Translate, home: string): TemplateDto[] =>
  templates(t, home).map(({ entry, inputs = [], check = 'started' as const, ...template }) => ({
    ...template,
    source: 'template',
    isReviewed: true,
    isEveryday: 'everyday' in entry,
    check: 'everyday' in entry ? undefined : check,
    ...snippetOf(
      nameOf(template, entry, t),
      template.description,
      { ...entry, defaults: defaultsIn(template) },
      inputs,
    ),
  }));

/** An everyday service's id is an English word, which a reader of another language should not have to know. */
const nameOf = ({ id, name }: Pick<Template, 'id' | 'name'>, entry: SnippetEntry, t: Translate): string =>
  'everyday' in entry && t.locale !== 'en' ? name : id;

const defaultsIn = ({ tools, rules }: Pick<Template, 'tools' | 'rules'>): Partial<Defaults> | undefined =>
  tools && { tools, ...(rules && { rules }) };

/** The defaults of the template that has the package or the URL of a pasted service, whatever its version or key. */
export function templateDefaultsFor(target: string): Partial<Defaults> | undefined {
  const bare = (word: string): string => word.replace(/(?<=\w)@[\w.^~-]+$|\/?(\?.*)?$/, '');
  const words = target.split(' ').map(bare);
  const template = templates(translator('en'), '').find(
    ({ entry }) =>
      !('everyday' in entry) && words.includes(bare('url' in entry ? entry.url : (entry.args[1] ?? ''))),
  );
  return template && defaultsIn(template);
}

const ENGLISH_FEEDS = [
  { name: 'BBC', url: 'https://feeds.bbci.co.uk/news/world/rss.xml' },
  { name: 'NPR', url: 'https://feeds.npr.org/1001/rss.xml' },
];

const FEEDS: Record<string, typeof ENGLISH_FEEDS> = {
  'zh-CN': [{ name: '中国新闻网', url: 'https://www.chinanews.com.cn/rss/importnews.xml' }],
  vi: [
    { name: 'VnExpress', url: 'https://vnexpress.net/rss/tin-moi-nhat.rss' },
    { name: 'Tuổi Trẻ', url: 'https://tuoitre.vn/rss/tin-moi-nhat.rss' },
  ],
};

function everydayTemplates(t: Translate): Template[] {
  const feeds = FEEDS[t.locale] ?? ENGLISH_FEEDS;
  const all: [EverydayConfig['everyday'], string, string][] = [
    [
      'clock',
      t('Time and date'),
      t('The time anywhere, how far off a date is, and the lunar calendar with its festivals.'),
    ],
    ['calculator', t('Calculator'), t('Exact sums, percentages and units.')],
    [
      'lists',
      t('Lists and notes'),
      t('A shopping list and other lists, and notes of what you ask it to remember.'),
    ],
    [
      'news',
      t('News'),
      t('Headlines and stories from {names}, or from other RSS feeds.', {
        names: t.list(feeds.map(({ name }) => name)),
      }),
    ],
    [
      'reminders',
      t('Reminders'),
      t('Reminders that reach a phone, and calls for later, such as turning a fan off.'),
    ],
    [
      'messages',
      t('Messages'),
      t('"Tell Mum that I am home", through the channels that you give the speaker.'),
    ],
  ];
  return all.map(([id, name, description]) => ({
    id,
    name,
    description,
    maker: 'Switchboard',
    entry: { everyday: id, ...(id === 'news' && { feeds }) },
  }));
}

function templates(t: Translate, home: string): Template[] {
  const key = (label = t('API key'), description?: string): SnippetInput => ({
    id: 'key',
    label,
    description,
    password: true,
  });
  const plain = (id: string, label: string, more?: Partial<SnippetInput>): SnippetInput => ({
    id,
    label,
    password: false,
    ...more,
  });
  const workflow = {
    name: 'run_workflow',
    description: '',
    parameters: { properties: { input: { type: 'string' } }, required: ['input'] },
  };
  return [
    ...everydayTemplates(t),
    {
      id: 'home-assistant',
      name: 'Home Assistant',
      description: t('Switch the lights and fans of your smart home, and ask how it is.'),
      maker: 'Open Home Foundation',
      homepage: 'https://www.home-assistant.io/integrations/mcp_server',
      keyUrl: 'https://my.home-assistant.io/redirect/profile_security',
      check: 'read',
      entry: { url: `${referenceTo('address')}/api/mcp`, headers: { Authorization: `Bearer ${KEY}` } },
      inputs: [
        plain('address', t('The address of Home Assistant'), {
          default: 'http://homeassistant.local:8123',
          description: t('First add the integration "Model Context Protocol Server" there.'),
        }),
        key(t('Long-lived access token'), t('From the Security tab of your profile.')),
      ],
    },
    {
      id: 'open-meteo',
      name: t('Weather, worldwide'),
      description: t('The weather forecast and air quality from Open-Meteo.'),
      maker: 'cmer81',
      homepage: 'https://github.com/cmer81/open-meteo-mcp',
      // Version 2 needs Node 22.
      entry: npx('open-meteo-mcp-server@1.1.3'),
      tools: ['geocoding', 'weather_forecast', 'air_quality'],
    },
    {
      id: 'caiyun',
      name: t('Caiyun Weather'),
      description: t('The weather in China now, by the hour and for the week, with warnings.'),
      maker: t('Caiyun'),
      homepage: 'https://github.com/caiyunapp/mcp-caiyun-weather',
      keyUrl: 'https://platform.caiyunapp.com',
      check: 'read',
      entry: { url: 'https://mcp-weather.caiyunapp.com/mcp', headers: { 'X-Caiyun-API-Key': KEY } },
      inputs: [key()],
      tools: ['get_realtime_weather', 'get_hourly_forecast', 'get_weekly_forecast', 'get_weather_alerts'],
    },
    {
      id: 'amap',
      name: t('Amap'),
      description: t('Maps of China: places nearby, routes, and the weather of a city.'),
      maker: t('Amap'),
      homepage: 'https://lbs.amap.com',
      keyUrl: 'https://lbs.amap.com/api/webservice/create-project-and-key',
      entry: npx('@amap/amap-maps-mcp-server@0.0.8', { AMAP_MAPS_API_KEY: KEY }),
      inputs: [key(undefined, t('Of the kind "Web service".'))],
      tools: [
        'maps_weather',
        'maps_geo',
        'maps_text_search',
        'maps_around_search',
        'maps_distance',
        'maps_direction_driving',
        'maps_direction_transit_integrated',
      ],
    },
    {
      id: 'baidu-map',
      name: t('Baidu Maps'),
      description: t('Maps of China: places, routes, traffic and the weather.'),
      maker: t('Baidu'),
      homepage: 'https://lbsyun.baidu.com',
      keyUrl: 'https://lbsyun.baidu.com/apiconsole/key',
      entry: npx('@baidumap/mcp-server-baidu-map@1.0.5', { BAIDU_MAP_API_KEY: KEY }),
      inputs: [key(t('Server key (AK)'))],
      tools: ['map_geocode', 'map_search_places', 'map_directions', 'map_road_traffic', 'map_weather'],
    },
    {
      id: 'tavily',
      name: t('Tavily search'),
      description: t('Search the web and the news, with short answers.'),
      maker: 'Tavily',
      homepage: 'https://github.com/tavily-ai/tavily-mcp',
      keyUrl: 'https://app.tavily.com/home',
      entry: npx('tavily-mcp@0.2.22', { TAVILY_API_KEY: KEY }),
      inputs: [key()],
      tools: ['tavily_search'],
      rules: METERED,
    },
    {
      id: 'brave',
      name: t('Brave search'),
      description: t('Search the web and the news.'),
      maker: 'Brave Software',
      homepage: 'https://github.com/brave/brave-search-mcp-server',
      keyUrl: 'https://api-dashboard.search.brave.com/app/keys',
      entry: npx('@brave/brave-search-mcp-server@2.1.4', { BRAVE_API_KEY: KEY }),
      inputs: [key()],
      tools: ['brave_web_search', 'brave_news_search'],
      rules: METERED,
    },
    {
      id: 'exa',
      name: t('Exa search'),
      description: t('Search the web, within a free allowance.'),
      maker: 'Exa Labs',
      homepage: 'https://github.com/exa-labs/exa-mcp-server',
      check: 'read',
      entry: { url: 'https://mcp.exa.ai/mcp' },
      tools: ['web_search_exa'],
    },
    {
      id: 'memory',
      name: t('Memory'),
      description: t('A graph of facts about people and things, in a file for each speaker.'),
      maker: 'Model Context Protocol',
      homepage: 'https://github.com/modelcontextprotocol/servers',
      // Its own default lies in npx's cache, and would go with it.
      entry: npx('@modelcontextprotocol/server-memory@2026.8.31', {
        MEMORY_FILE_PATH: `${referenceTo('folder')}/memory-{{node.id}}.jsonl`,
      }),
      inputs: [plain('folder', t('The folder to keep it in'), { default: home })],
      tools: [
        'create_entities',
        'add_observations',
        'search_nodes',
        'delete_observations',
        'delete_entities',
      ],
      rules: confirming('delete_observations', 'delete_entities'),
    },
    {
      id: 'notes-folder',
      name: t('A folder of notes'),
      description: t('Find and read the text files of one folder, such as an Obsidian vault.'),
      maker: 'Model Context Protocol',
      homepage: 'https://github.com/modelcontextprotocol/servers',
      entry: npx('@modelcontextprotocol/server-filesystem@2026.8.31', undefined, referenceTo('folder')),
      inputs: [
        plain('folder', t('The folder'), {
          description: t('Anyone who speaks can hear all that is in it.'),
        }),
      ],
      tools: ['list_allowed_directories', 'list_directory', 'search_files', 'read_text_file'],
    },
    {
      id: 'notion',
      name: 'Notion',
      description: t('Find and read your notes, and add to them.'),
      maker: 'Notion',
      homepage: 'https://github.com/makenotion/notion-mcp-server',
      keyUrl: 'https://www.notion.so/profile/integrations',
      entry: npx('@notionhq/notion-mcp-server@2.5.2', { NOTION_TOKEN: KEY }),
      inputs: [key(t('Integration secret'), t('Then give that integration access to your pages.'))],
      tools: ['API-post-search', 'API-retrieve-page-markdown', 'API-patch-block-children'],
      rules: confirming('API-patch-block-children'),
    },
    {
      id: 'todoist',
      name: 'Todoist',
      description: t('Add tasks and shopping items, hear what is due, and tick them off.'),
      maker: 'Doist',
      homepage: 'https://github.com/Doist/todoist-mcp',
      keyUrl: 'https://app.todoist.com/app/settings/integrations/developer',
      entry: npx('@doist/todoist-mcp@11.0.0', { TODOIST_API_KEY: KEY }),
      inputs: [key()],
      tools: ['add-tasks', 'find-tasks', 'find-tasks-by-date', 'complete-tasks'],
    },
    {
      id: 'caldav',
      name: t('Calendar (CalDAV)'),
      description: t('Hear and add the events of a calendar, such as one in Nextcloud.'),
      maker: 'Dominik Grusemann',
      homepage: 'https://github.com/dominik1001/caldav-mcp',
      // It lists its tools only once it has reached a calendar.
      check: 'read',
      entry: npx('caldav-mcp@0.10.0', {
        CALDAV_BASE_URL: referenceTo('address'),
        CALDAV_USERNAME: referenceTo('user'),
        CALDAV_PASSWORD: KEY,
      }),
      inputs: [
        plain('address', t('CalDAV address')),
        plain('user', t('login::User')),
        key(t('Password'), t("An app password, from your calendar provider's security settings.")),
      ],
      tools: ['list-calendars', 'list-events', 'create-event'],
      rules: confirming('create-event'),
    },
    {
      id: 'feishu',
      name: t('Feishu'),
      description: t('Read and send the messages of group chats, as a bot.'),
      maker: t('Feishu'),
      homepage: 'https://github.com/larksuite/lark-openapi-mcp',
      keyUrl: 'https://open.feishu.cn/app',
      // The install script of its keytar downloads from GitHub, or else needs a compiler. A bot has no use for keytar.
      entry: npx(
        '@larksuiteoapi/lark-mcp@0.5.1',
        { APP_ID: referenceTo('app'), APP_SECRET: KEY, NPM_CONFIG_IGNORE_SCRIPTS: 'true' },
        'mcp',
      ),
      inputs: [plain('app', 'App ID'), key('App Secret')],
      tools: ['im_v1_chat_list', 'im_v1_message_list', 'im_v1_message_create'],
      rules: confirming('im_v1_message_create'),
    },
    {
      id: 'variflight',
      name: t('Flights'),
      description: t('The status of a flight, and flights between two cities.'),
      maker: t('VariFlight'),
      homepage: 'https://mcp.variflight.com',
      keyUrl: 'https://mcp.variflight.com',
      entry: npx('@variflight-ai/variflight-mcp@1.0.3', { VARIFLIGHT_API_KEY: KEY }),
      inputs: [key()],
      tools: ['searchFlightsByNumber', 'searchFlightsByDepArr', 'getTodayDate'],
      rules: METERED,
    },
    {
      id: 'howtocook',
      name: t('Chinese recipes'),
      description: t('What to cook today, and how.'),
      maker: 'worry',
      homepage: 'https://github.com/worryzyy/HowToCook-mcp',
      entry: npx('howtocook-mcp@0.2.2'),
      tools: ['mcp_howtocook_whatToEat', 'mcp_howtocook_getRecipeById'],
    },
    {
      id: 'coze',
      name: t('A Coze workflow'),
      description: t('Run a workflow that you have published on Coze.'),
      maker: t('ByteDance'),
      homepage: 'https://www.coze.cn',
      keyUrl: 'https://www.coze.cn/open/oauth/pats',
      check: 'read',
      entry: {
        url: referenceTo('address'),
        headers: { Authorization: `Bearer ${KEY}` },
        requests: [cozeRequest(workflow, referenceTo('workflow'))],
      },
      inputs: [
        plain('address', t('Its address'), { default: COZE_URL }),
        key(t('Access token')),
        plain('workflow', t('Workflow ID'), {
          description: t('The number after workflow_id= in the address of its page.'),
        }),
      ],
      inputsKey: 'parameters',
    },
    {
      id: 'dify',
      name: t('A Dify workflow'),
      description: t('Run a workflow that you have published on Dify.'),
      maker: 'LangGenius',
      homepage: 'https://dify.ai',
      keyUrl: 'https://cloud.dify.ai/apps',
      check: 'read',
      entry: {
        url: referenceTo('address'),
        headers: { Authorization: `Bearer ${KEY}` },
        requests: [difyRequest(workflow)],
      },
      inputs: [
        plain('address', t('Its address'), {
          default: 'https://api.dify.ai/v1',
        }),
        key(undefined, t('From "API Access" in the workflow. Each workflow has its own.')),
      ],
      inputsKey: 'inputs',
    },
  ];
}

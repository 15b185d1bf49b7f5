/** For the programs that READMEs start servers with: how to get each, in English and in Chinese. */
const INSTALLATIONS: [RegExp, string, string][] = [
  [
    /^(npx|npm|node)$/,
    'It comes with Node.js, from https://nodejs.org.',
    '它随 Node.js 一起安装，可从 https://nodejs.org 下载。',
  ],
  [
    /^uvx?$/,
    'Install uv, with "pip install uv" or as https://docs.astral.sh/uv says.',
    '请安装 uv：运行“pip install uv”，或参照 https://docs.astral.sh/uv 。',
  ],
  [
    /^(python[\d.]*|py|pipx)$/,
    'Install Python, from https://www.python.org. On Linux its command is often python3.',
    '请从 https://www.python.org 安装 Python。在 Linux 上它的命令通常是 python3。',
  ],
  [
    /^docker$/,
    'Install Docker, from https://docs.docker.com/get-docker.',
    '请参照 https://docs.docker.com/get-docker 安装 Docker。',
  ],
  [/^bunx?$/, 'Install Bun, with "npm install -g bun".', '请运行“npm install -g bun”安装 Bun。'],
  [/^deno$/, 'Install Deno, with "npm install -g deno".', '请运行“npm install -g deno”安装 Deno。'],
  [
    /^(dnx|dotnet)$/,
    'Install the .NET 10 SDK, from https://dot.net.',
    '请从 https://dot.net 安装 .NET 10 SDK。',
  ],
];

/** What to do about a program that could not be started. @param code the system's, such as ENOENT */
export function adviceFor(program: string, code: string): { advice: string; adviceZh: string } {
  if (code === 'EACCES')
    return { advice: 'Make it executable, with chmod +x.', adviceZh: '请用 chmod +x 给它执行权限。' };
  const [, english, chinese] =
    INSTALLATIONS.find(([name]) => name.test(program.replace(/\.(exe|cmd)$/i, ''))) ?? [];
  return english && chinese
    ? {
        advice: `${english} Then restart Switchboard, or give the program's full path.`,
        adviceZh: `${chinese}然后重启 Switchboard，或填写程序的完整路径。`,
      }
    : { advice: 'Install it, or give its full path.', adviceZh: '请先安装，或填写完整路径。' };
}

// Says what to do about a module that Python could not import.
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { escapeRegExp } from 'es-toolkit/string';
import { attempt } from 'es-toolkit/util';
import { Problem } from '../../../../platform/errors/problem.js';
import { isFile } from '../../../../platform/settings/env-file.js';
import { commandLine, type ProgramConfig } from './launch.js';
import { ANY_PYTHON, findOnPath, isMadeByUv, type Launch } from './python.js';
import { folderOf, namesIn, scriptOf, textIn } from './script.js';

/** The packages whose name is not that of their module. */
const PACKAGES = new Map(
  Object.entries({
    attr: 'attrs',
    bs4: 'beautifulsoup4',
    Crypto: 'pycryptodome',
    cv2: 'opencv-python',
    dateutil: 'python-dateutil',
    docx: 'python-docx',
    dotenv: 'python-dotenv',
    fitz: 'pymupdf',
    git: 'gitpython',
    'google.genai': 'google-genai',
    'google.protobuf': 'protobuf',
    googleapiclient: 'google-api-python-client',
    jwt: 'pyjwt',
    miio: 'python-miio',
    MySQLdb: 'mysqlclient',
    OpenSSL: 'pyopenssl',
    paho: 'paho-mqtt',
    PIL: 'pillow',
    pptx: 'python-pptx',
    psycopg2: 'psycopg2-binary',
    pythoncom: 'pywin32',
    serial: 'pyserial',
    skimage: 'scikit-image',
    sklearn: 'scikit-learn',
    socks: 'pysocks',
    speech_recognition: 'SpeechRecognition',
    telegram: 'python-telegram-bot',
    usb: 'pyusb',
    vlc: 'python-vlc',
    websocket: 'websocket-client',
    win32api: 'pywin32',
    win32com: 'pywin32',
    win32con: 'pywin32',
    win32gui: 'pywin32',
    yaml: 'pyyaml',
    zmq: 'pyzmq',
  }),
);

/** People give their own files these names, and a package of such a name is a stranger's. */
const OWN_NAME =
  /^(my_.*|(.*_)?(util|helper|config|setting|constant)s?|(tool|lib|model|service|handler|module|secret|key)s?|api|app|common|core|db|main|server|src)$/i;
/** These come with Python on some systems or in some versions, or are shared by many packages. */
const NO_PACKAGE =
  /^(_.*|tkinter|winreg|winsound|msvcrt|fcntl|termios|pwd|curses|tomllib|distutils|imp|google)$/;

export function explainMissingModule(name: string, config: ProgramConfig, launch: Launch): Problem {
  const script = scriptOf(config);
  const folder = script ? dirname(script) : folderOf(config);
  const wanted = PACKAGES.get(name) ?? name.replaceAll('_', '-');
  // That file has the versions that the script was written for, and all else that it will miss next.
  const list = join(folder, 'requirements.txt');
  const isListed = new RegExp(`^${escapeRegExp(wanted).replaceAll('-', '[-_.]')}(?![\\w.-])`, 'im').test(
    textIn(list),
  );
  // What `python -m` does not find is most often the script itself, while MCP servers' packages say what they are.
  const isScript = launch.words.includes(name) && !name.includes('mcp');
  const isPackage =
    PACKAGES.has(name) || isListed || (mayBePackage(name) && !isScript && !isNear(name, folder));
  const packages = isListed && !launch.uv ? ['-r', list] : [wanted];
  const fixCommand = isPackage && commandFor(packages, folder, config, launch);
  const advice = fixCommand && new Problem('module_not_installed', { name, fixCommand });
  // A problem clips a long text, and what is left of a command could name another package.
  return advice && advice.params.fixCommand === fixCommand
    ? advice
    : new Problem('module_not_found', { name });
}

/** A dotted name means that its first part was found, so installing that again would not help. */
const mayBePackage = (name: string): boolean =>
  /^[a-z]\w*$/i.test(name) && !NO_PACKAGE.test(name) && !OWN_NAME.test(name);

/** Whether the owner has such a module in a folder where Python does not look, or had one, which has left its cache behind. */
function isNear(name: string, folder: string): boolean {
  const folders = [dirname(folder), folder, ...namesIn(folder).map((each) => join(folder, each))];
  return (
    folders.some((each) => isFile(join(each, `${name}.py`)) || isFile(join(each, name, '__init__.py'))) ||
    namesIn(join(folder, '__pycache__')).some((file) => file.startsWith(`${name}.`))
  );
}

function commandFor(
  packages: string[],
  folder: string,
  config: ProgramConfig,
  { python, uv, env }: Launch,
): string | undefined {
  if (uv) return lineOf([uv.path, 'add', ...uv.options, ...packages]);
  if (!python) return undefined;
  const pip = ['-m', 'pip', 'install', ...packages];

  const environment = join(python, '../..');
  // An environment that uv has made has no pip.
  if (isMadeByUv(environment))
    return lineOf([findOnPath('uv', env) ?? 'uv', 'pip', 'install', '--python', python, ...packages]);
  if (
    isFile(join(environment, 'pyvenv.cfg')) ||
    !isSystems(python) ||
    !ANY_PYTHON.test(commandLine(config)[0])
  )
    return lineOf([python, ...pip]);
  const venv = join(folder, '.venv');
  return `${lineOf([python, '-m', 'venv', '--system-site-packages', venv])} && ${lineOf([join(venv, 'bin/python'), ...pip])}`;
}

/** Debian and Homebrew mark their Python, and pip then refuses to install into it. */
function isSystems(python: string): boolean {
  const real = attempt(() => realpathSync(python))[1] ?? python;
  return isFile(join(real, '../../lib', basename(real), 'EXTERNALLY-MANAGED'));
}

/** Quotes for the system's shell. On Windows that is PowerShell, which runs a quoted program only after `&`. */
function lineOf(words: string[]): string {
  const isWindows = process.platform === 'win32';
  const isPlain = isWindows ? /^[\p{L}\w./:\\-]+$/u : /^[\p{L}\w./-]+$/u;
  // PowerShell also ends a string at a typographic quote.
  const escape = (word: string): string =>
    isWindows ? word.replace(/['\u2018-\u201b]/g, '$&$&') : word.replaceAll("'", "'\\''");
  const line = words.map((word) => (isPlain.test(word) ? word : `'${escape(word)}'`)).join(' ');
  return isWindows && line.startsWith("'") ? `& ${line}` : line;
}

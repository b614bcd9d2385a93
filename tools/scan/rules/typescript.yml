# TypeScript takes JavaScript's rules. This file adds NestJS, and examples of its own syntax.
extends: javascript

handlers: '¦\s*@(Param|Query|Body|Headers|Cookies|UploadedFile)\(|¦\{[^}]*\}\s*:\s*(express\.)?Request\b'
numbers: 'number|bigint|boolean|Date'

rules:
  command-injection:
    flags:
      - "import cp = require('node:child_process'); export function f(d: string): void { cp.execSync(`ls ${<string>d!}`); }"
      - "app.get('/', ({query}: Request) => exec(query.d));"
      - "class A { @Get() f(@Query('d') d: string) { return exec(d as string); } }"
    passes:
      - "function f(n: number) { exec(`sleep ${n}`); }"
      - "interface A { exec(line: string): void } declare function exec(line: string): void;"
  sql-injection:
    flags: ["const f = async <T,>(req: Request): Promise<T> => pool.query<T>(req.query.q satisfies string);"]
    passes: ["class A { @Get() f(@Param('id', ParseIntPipe) id) { return db.query(`SELECT * FROM t WHERE id = ${id}`); } }"]
  xss:
    flags:
      - "const Bio = ({text}: Props) => <p dangerouslySetInnerHTML={{__html: text}} />;"
      - "export function f(req: express.Request, res: express.Response) { res.send('Hi ' + req.query.n); }"
    passes: ["const Bio = ({text}: Props) => <p title={text}>{text}</p>;"]

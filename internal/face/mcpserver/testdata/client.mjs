// Lets the Go tests use the official MCP clients: one JSON command a line in, one JSON result a line out.
import readline from 'node:readline'
import { pathToFileURL } from 'node:url'

const { era, command, args, cwd, roots } = JSON.parse(process.argv[1])
const modern = era === 'modern'
const { Client } = await import(modern ? '@modelcontextprotocol/client' : '@modelcontextprotocol/sdk/client/index.js')
const { StdioClientTransport } = await import(
  modern ? '@modelcontextprotocol/client/stdio' : '@modelcontextprotocol/sdk/client/stdio.js'
)
const { ListRootsRequestSchema } = await import('@modelcontextprotocol/sdk/types.js')

const client = new Client({ name: 'test', version: '1' }, {
  capabilities: roots ? { roots: {} } : {},
  ...(modern && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
})
if (roots) {
  const listRoots = () => ({ roots: roots.map((dir) => ({ uri: pathToFileURL(dir).href })) })
  client.setRequestHandler(modern ? 'roots/list' : ListRootsRequestSchema, listRoots)
}
// The client reports here whatever breaks the protocol, such as a line on stdout that is no message.
// It also reports progress that it read in one chunk with the reply, since it handles replies first.
// oxlint-disable-next-line unicorn/prefer-add-event-listener
client.onerror = (error) => error.message.includes('progress notification for an unknown token') ||
  console.error(`protocol fault: ${error.message}`)
const transport = new StdioClientTransport({ command, args: args ?? [], cwd, env: process.env })
await client.connect(transport)
// From here on, the client checks each reply against its tool's output schema.
const { tools } = await client.listTools()

let running
const commands = {
  about: () => ({ pid: transport.pid, tools: tools.map((tool) => tool.name), instructions: client.getInstructions() }),
  read: (params) => client.readResource(params),
  cancel: () => running.abort(),
  async call(params) {
    const progress = []
    running = new AbortController()
    const options = { timeout: 300_000, signal: running.signal, onprogress: (notice) => progress.push(notice) }
    const result = await (modern ? client.callTool(params, options) : client.callTool(params, undefined, options))
    return { ...result, progress }
  },
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, name, params } = JSON.parse(line)
  const answer = (outcome) => console.log(JSON.stringify({ id, ...outcome }))
  Promise.resolve(commands[name](params)).then(
    (result) => answer({ result: result ?? {} }),
    (error) => answer({ error: String(error) }),
  )
}
await client.close()

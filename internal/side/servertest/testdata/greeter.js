// A server on the official SDK: over stdio, or with "http" or "sse" and a port, over that.
import { createServer } from 'node:http'
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js'
import { z } from 'zod'

const text = (value) => ({ content: [{ type: 'text', text: value }] })
const page = (uri, value) => ({ contents: [{ uri: uri.href, text: value }] })

function greeter() {
  const server = new McpServer({ name: 'greeter', version: '2.0.0' })
  server.registerTool('add', { inputSchema: { a: z.number(), b: z.number() } }, ({ a, b }) => ({
    ...text(String(a + b)),
    structuredContent: { sum: a + b },
  }))
  server.registerTool('greet', { description: 'Greet someone', inputSchema: { who: z.string() } }, ({ who }) =>
    text(`${process.env.GREETING}, ${who}`),
  )
  server.registerTool('refuse', {}, () => {
    throw new Error('not today')
  })
  for (const name of ['intro', 'usage', 'blank']) {
    server.registerResource(name, `docs://guide/${name}`, {}, (uri) => page(uri, name === 'blank' ? '' : `About ${name}`))
  }
  server.registerResource('person', new ResourceTemplate('person://{name}', { list: undefined }), {}, (uri, { name }) =>
    page(uri, `This is ${name}`),
  )
  server.registerPrompt('review', { argsSchema: { code: z.string() } }, ({ code }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Review ${code}` } }],
  }))
  return server
}

const transports = {
  async stdio() {
    const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js')
    await greeter().connect(new StdioServerTransport())
  },
  async http(port) {
    const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js')
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => crypto.randomUUID() })
    await greeter().connect(transport)
    listen(port, (request, response) => transport.handleRequest(request, response))
  },
  async sse(port) {
    const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js')
    let transport
    listen(port, (request, response) => {
      if (request.method === 'POST') return transport.handlePostMessage(request, response)
      transport = new SSEServerTransport('/messages', response)
      return greeter().connect(transport)
    })
  },
}

function listen(port, handle) {
  createServer((request, response) =>
    request.headers.authorization === 'Bearer test' ? handle(request, response) : response.writeHead(401).end(),
  ).listen(port, '127.0.0.1')
}

const [transport = 'stdio', port] = process.argv.slice(2)
await transports[transport](Number(port))

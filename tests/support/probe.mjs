// A plugin that lets tests wait on the host's own events and read its logs, independently of dsh-takeback.
export const inject = ['connection', 'agents', 'sessionController']

/** @param {any} ctx */
export function apply(ctx) {
  /** @type {Map<string, string>} */
  const messageIds = new Map()
  ctx.on('agent/inbox/inserted', (/** @type {any} */ { message }) => {
    if (message.source?.rpcId) messageIds.set(message.source.rpcId, message.id)
  })

  /** @type {Record<string, (request: any) => unknown>} */
  const operations = {
    ping: () => true,
    message: ({ requestId }) => messageIds.get(requestId),
    idle: ({ sessionId }) => ctx.get('agents').get(sessionId)?.whenIdle(),
    loaded: ({ sessionId }) => ctx.get('agents').get(sessionId) !== undefined,
    events: async ({ sessionId }) => (await (ctx.get('sessionController').inspect?.(sessionId) ?? ctx.get('sessionQuery').readSession(sessionId))).events,
    archiveAsNewer: ({ sessionId }) => globalThis.newerService('workspaceRegistry').archiveSession(sessionId),
    archived: () => [...ctx.get('workspaceRegistry').archivedSessionIds],
  }
  for (const [name, operation] of Object.entries(operations)) {
    const fetch = async (/** @type {Request} */ request) => {
      try {
        return Response.json({ value: (await operation(await request.json())) ?? null })
      } catch (error) {
        return Response.json({ error: { code: 'probe', message: String(error) } }, { status: 500 })
      }
    }
    ctx.effect(() => ctx.connection.fetch.register({ path: `/api/probe/${name}`, methods: ['POST'], requestBody: 'buffered', fetch }))
  }
}

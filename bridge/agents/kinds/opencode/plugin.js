export const Gonogo = async ({ client, directory }) => {
  let session = '' // the one that last had a prompt
  let turn // while one runs: its last message's words, and how it may end
  let usage
  let window = 0
  let prompt // a message of the user's, whose text is still to come
  const children = new Set()
  const leftAtWork = new Set() // the sessions whose turns went on when the desk moved to another
  const texts = new Set() // the parts that are words, and not thoughts
  const inputs = new Map() // of the calls that run
  const requests = new Map()

  async function post(url, body) {
    const { error } = await client._client.post({ url, body }) // its public client lacks these routes
    if (error) throw new Error(error.data?.message ?? JSON.stringify(error))
  }

  async function hello({ arguments: given }) {
    const named = given.join(' ').match(/(?:^| )(?:-s|--session)[ =](\S+)/)
    if (session || given.includes('--fork')) return
    if (named) session = named[1]
    else if (given.includes('-c') || given.includes('--continue')) {
      const { data } = await client.session.list()
      const own = data.filter((one) => !one.parentID).sort((a, b) => b.time.updated - a.time.updated)
      session ||= own[0]?.id ?? ''
    }
  }

  async function say({ text }) {
    if (text === '/compact') return post('/tui/execute-command', { command: 'session_compact' })
    let info = session && (await client.session.get({ path: { id: session } })).data
    if (!info) {
      info = (await client.session.create({ body: {} })).data
      await post('/tui/select-session', { sessionID: info.id })
    }
    session = info.id
    // With no agent named it would fall back to Build, also from Plan.
    await post(`/session/${session}/prompt_async`, { agent: info.agent, parts: [{ type: 'text', text }] })
  }

  async function stop() {
    if (!turn) return 'idle'
    await post(`/session/${session}/abort`)
  }

  async function answer({ request: id, choice, reason, answers }) {
    if (choice === 'answer') return post(`/question/${id}/reply`, { answers })
    if (requests.get(id)?.questions) return post(`/question/${id}/reject`)
    const reply = { allow: 'once', always: 'always', deny: 'reject' }[choice]
    await post(`/permission/${id}/reply`, { reply, message: reason || undefined })
  }

  function patched({ filePath, type, movePath, patch }) {
    const fate = movePath ? `→ ${movePath}` : { add: '(new)', delete: '(deleted)' }[type]
    return { path: filePath, diff: patch, fate }
  }

  function permission({ permission: tool, patterns, metadata, always, tool: call }) {
    const input = inputs.get(call?.callID)
    const grants = always.length ? [`Allow ${tool} for ${always.join(', ')} until OpenCode is restarted`] : []
    const request = { tool, grants, takes_reason: true }
    if (tool === 'bash' && metadata.command) {
      const folder = input?.workdir ?? directory
      return { ...request, command: metadata.command, folder, about: input?.description }
    }
    if (tool === 'edit' && metadata.diff) {
      const edits = metadata.files?.map(patched) ?? [{ path: metadata.filepath, diff: metadata.diff }]
      return { ...request, edits }
    }
    const what = patterns.filter((pattern) => pattern !== '*')
    const command = metadata.command ?? input?.command
    if (typeof command === 'string') return { ...request, command, detail: `${tool}: ${what.join(', ')}` }
    return { ...request, detail: [...what, input && JSON.stringify(input, null, 1)].join('\n').trim() }
  }

  function asked({ id, sessionID }, request) {
    requests.set(id, { id, sessionID, by_a_sub_agent: children.has(sessionID), ...request })
    pipe.tell()
  }

  function answered({ requestID: id }, allowed) {
    requests.delete(id)
    pipe.tell({ type: 'answered', id, allowed })
  }

  function messageUpdated({ id, sessionID, role, summary, tokens, finish }) {
    if (children.has(sessionID)) return
    if (role === 'user' && !summary) prompt = id
    if (role !== 'assistant' || sessionID !== session) return
    if (tokens.total) usage = { ...usage, context: { tokens: tokens.total, window } }
    if (!turn) return
    if (turn.message !== id) Object.assign(turn, { message: id, answer: '' })
    turn.isSummary = summary === true
    turn.reason = finish === 'tool-calls' ? 'aborted' : 'answer' // a refusal ends it after a call
  }

  function partUpdated({ id, sessionID, messageID, type, text, synthetic, tool, callID, state }) {
    if (type === 'tool' && state.status === 'running') inputs.set(callID, state.input)
    if (type === 'tool' && state.time?.end) inputs.delete(callID)
    if (children.has(sessionID)) return
    if (type === 'text' && messageID === prompt && !synthetic) {
      const joins = Boolean(turn) && sessionID === session
      if (turn && !joins) leftAtWork.add(session)
      leftAtWork.delete(sessionID)
      if (!joins) turn = { answer: '', reason: 'answer' }
      session = sessionID
      prompt = undefined
      pipe.tell({ type: 'prompt', text, joins })
    } else if (sessionID !== session) {
      return
    } else if (type === 'text' && messageID === turn?.message && !turn.isSummary) {
      texts.add(id)
    } else if (type === 'tool' && state.time?.end) {
      const path = state.status === 'completed' ? state.input.filePath : undefined
      const file = tool === 'read' ? { read: path } : { wrote: path }
      const output = tail(state.output ?? state.error)
      pipe.tell({ type: 'call', id: callID, tool, command: state.input.command, output, ...file })
    }
  }

  function ended() {
    const { error, reason, answer } = turn
    turn = undefined
    texts.clear()
    if (!error) pipe.tell({ type: 'ended', reason, answer: reason === 'answer' ? answer : '' })
    else if (error.name === 'MessageAbortedError') pipe.tell({ type: 'ended', reason: 'aborted' })
    else pipe.tell({ type: 'ended', reason: 'error', answer: error.data?.message ?? error.name })
  }

  async function rested({ sessionID }) {
    for (const [id, request] of requests) if (request.sessionID === sessionID) requests.delete(id)
    pipe.tell()
    if (!leftAtWork.delete(sessionID)) return
    const { data } = await client.session.messages({ path: { id: sessionID }, query: { limit: 1 } })
    const words = data.at(-1).parts.flatMap((part) => (part.type === 'text' ? [part.text] : []))
    pipe.tell({ type: 'note', text: ['Another of its sessions has finished.', ...words].join('\n\n') })
  }

  const ofAnySession = {
    'message.updated': ({ info }) => messageUpdated(info),
    'message.part.updated': ({ part }) => partUpdated(part),
    'permission.asked': (given) => asked(given, permission(given)),
    'permission.replied': (given) => answered(given, given.reply !== 'reject'),
    'question.asked': (given) => asked(given, { questions: given.questions }),
    'question.replied': (given) => answered(given, true),
    'question.rejected': (given) => answered(given, false),
    'session.idle': (given) => rested(given).catch(() => {}),
    'session.compacted': ({ sessionID }) => sessionID === session && pipe.tell({ type: 'compacted' }),
    'server.instance.disposed': () => pipe.close(),
  }
  const ofItsTurn = {
    'message.part.delta': ({ partID, delta }) => {
      if (!texts.has(partID)) return
      turn.answer += delta
      pipe.tell({ type: 'words', text: delta })
    },
    'session.updated': ({ info }) => (usage = { ...usage, cost: { usd: info.cost } }),
    'session.status': ({ status }) => status.type === 'retry' && pipe.tell({ type: 'retrying' }),
    'session.error': ({ error }) => (turn.error = error),
    'session.idle': ended,
    'todo.updated': ({ todos }) => pipe.tell({ type: 'todos', todos }),
  }

  const state = () => ({ session, activity: turn ? 'working' : 'idle', requests: [...requests.values()] })
  const pipe = openPipe(() => ({ state: state(), usage }), { hello, say, stop, answer })

  return {
    'chat.message': async ({ sessionID }) => {
      if (sessionID === session) return
      const found = await client.session.get({ path: { id: sessionID } }).catch(() => {})
      if (found?.data?.parentID) children.add(sessionID)
    },
    'chat.params': async ({ sessionID, agent, model }) => {
      if (sessionID === session && agent !== 'title') window = model?.limit?.context ?? 0
    },
    event: async ({ event: { type, properties } }) => {
      try {
        ofAnySession[type]?.(properties)
        if (turn && properties.sessionID === session) ofItsTurn[type]?.(properties)
      } catch {} // an event of another shape must not reach the desk as an error
    },
  }
}

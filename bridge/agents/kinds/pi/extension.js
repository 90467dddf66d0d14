export default function (pi) {
  let context
  let pipe
  let turn // while one runs: its last message
  let dialogs = 0
  let usage
  const inputs = new Map() // of the calls that run

  function textOf(content) {
    if (typeof content === 'string') return content
    return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('')
  }

  function present() {
    const activity = dialogs ? 'waiting' : turn ? 'working' : 'idle'
    return { state: { session: context.sessionManager.getSessionId(), activity }, usage }
  }

  function measure() {
    const { tokens, contextWindow } = context.getContextUsage() ?? {}
    const costs = context.sessionManager.getEntries().map((entry) => entry.message?.usage?.cost?.total ?? 0)
    usage = { context: { tokens, window: contextWindow }, cost: { usd: costs.reduce((a, b) => a + b, 0) } }
  }

  function say({ text }) {
    const onError = (error) => pipe?.tell({ type: 'note', text: error.message })
    if (text === '/compact') context.compact({ onError })
    else if (!context.model) throw new Error('it has no model')
    else pi.sendUserMessage(text, { deliverAs: 'steer' })
  }

  function stop() {
    if (!turn) return 'idle'
    context.abort()
  }

  function on(name, handle) {
    pi.on(name, (event) => {
      try {
        if (pipe) handle(event)
      } catch {} // an event of another shape must not reach the desk as an error
    })
  }

  pi.on('session_start', (event, given) => {
    context = given
    if (given.mode === 'tui') pipe ??= openPipe(present, { say, stop })
  })
  on('session_shutdown', () => {
    pipe.close()
    pipe = undefined
  })
  on('message_update', ({ assistantMessageEvent: { type, delta } }) => {
    if (type === 'text_delta') pipe.tell({ type: 'words', text: delta })
  })
  on('message_start', ({ message }) => {
    if (message.role === 'assistant' && turn?.last?.stopReason === 'error') pipe.tell({ type: 'retrying' })
  })
  on('message_end', ({ message }) => {
    if (message.role === 'assistant') turn = { last: message }
    if (message.role !== 'user') return
    const joins = Boolean(turn)
    turn ??= {}
    pipe.tell({ type: 'prompt', text: textOf(message.content), joins })
  })
  on('tool_execution_start', ({ toolCallId, args }) => inputs.set(toolCallId, args))
  on('tool_execution_end', ({ toolCallId: id, toolName: tool, result, isError }) => {
    const { command, path } = inputs.get(id)
    inputs.delete(id)
    const file = isError ? {} : { read: { read: path }, edit: { wrote: path }, write: { wrote: path } }[tool]
    pipe.tell({ type: 'call', id, tool, command, output: tail(textOf(result.content)), ...file })
  })
  on('session_compact', () => pipe.tell({ type: 'compacted' }))
  on('agent_settled', ({ aborted }) => {
    const last = turn?.last
    turn = undefined
    if (aborted) pipe.tell({ type: 'ended', reason: 'aborted' })
    else if (last?.stopReason === 'error') pipe.tell({ type: 'ended', reason: 'error', answer: last.errorMessage })
    else pipe.tell({ type: 'ended', reason: 'answer', answer: textOf(last?.content ?? '') })
    measure()
  })
  on('ui_prompt_start', () => {
    dialogs += 1
    pipe.tell()
  })
  on('ui_prompt_end', () => {
    dialogs = Math.max(dialogs - 1, 0)
    pipe.tell()
  })
}

// gonogo's mod: a pipe between this session and the bridge. `gonogo hooks uninstall` removes it.
// Jobs come from one long-lived child, as a request that is left waiting would stall an editor's session.
const link = `${Date.now()}-${Math.random()}`
let turnId // of the running turn
let isAsking = false // in auto mode's place, until the mode itself has changed
let told = Promise.resolve()

// In order, and never awaited by a hook, so a bridge that is stuck costs the desk nothing.
function tell($, report) {
  const stdin = JSON.stringify({ link, ...report })
  told = told.then(() => $.process.run([...CLIENT, 'mod:claude'], { stdin, timeoutMs: 5000 })).catch(() => {})
}

async function carryOut($, job) {
  if (Date.now() > job.until) return { result: 'late' }
  if (job.verb === 'stop') {
    if (!turnId) return { result: 'idle' }
    await $.turn.abort({ turnId })
    return { result: 'done' }
  }
  if (job.verb === 'ask') {
    isAsking = true
    return { result: 'done' }
  }
  if (turnId) return { result: 'busy' }
  if (job.verb === 'say') {
    const { drop } = await $.prompt.submit({ text: job.text, asUser: true })
    return drop === undefined ? { result: 'done' } : { result: 'dropped', text: drop }
  }
  tell($, { job: job.id, result: 'begun' }) // a command that opens a panel returns only once that is closed
  const { text } = await $.command.run({ command: job.command, args: job.text })
  return { result: 'done', text }
}

async function take($, line) {
  const job = JSON.parse(line)
  if (job.verb === 'judge') {
    isAsking = false
    return
  }
  const report = await carryOut($, job).catch((error) => ({ result: 'failed', text: String(error) }))
  tell($, { job: job.id, ...report })
}

async function follow($) {
  for (let pause = 1000; ; pause = Math.min(pause * 2, 60000)) {
    let rest = ''
    try {
      const input = JSON.stringify({ link })
      for await (const piece of $.process.spawn({ argv: [...CLIENT, 'follow:claude'], input })) {
        const lines = (rest + piece.text).split('\n')
        rest = lines.pop()
        for (const line of lines) take($, line).catch(() => {})
      }
    } catch {}
    await $.clock.sleep(pause)
  }
}

async function tellOfEnd($, { reason, answer }) {
  const at = Date.now()
  tell($, { ended: { reason, answer, at }, usage: await $.session.usage() })
}

export function register(on) {
  on('session.start', async ($, e, next) => {
    follow($).catch(() => {})
    return next(e)
  })
  on('turn.start', async ($, e, next) => {
    if (e.agentId === undefined) turnId = e.turnId
    return next(e)
  })
  on('tool.judge', async ($, e, next) => {
    if (!isAsking) return next(e)
    return { decision: 'ask', reason: 'You switched to asking, from your phone.' }
  })
  on('turn.complete', async ($, e, next) => {
    if (e.agentId === undefined) {
      turnId = undefined
      tellOfEnd($, e).catch(() => {})
    }
    return next(e)
  })
}

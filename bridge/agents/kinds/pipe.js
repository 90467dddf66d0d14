// gonogo's pipe between this agent and the bridge. `gonogo hooks uninstall` removes it.
// Jobs come down one long call, and each report is a call of its own. The agent never waits for either.
import net from 'node:net'

const MOST_TOLD = 1000 // while the bridge is away; the oldest go first

function call(verb, body) {
  const text = JSON.stringify(body)
  const socket = net.connect(SOCKET).setEncoding('utf8').on('error', () => {})
  socket.write(`${verb}:${NAME} ${process.pid} ${Buffer.byteLength(text)}\n${text}`)
  socket.unref()
  return socket
}

// In whole lines, since a secret that is cut in two is not recognised.
function tail(text) {
  return text.length <= 4000 ? text : text.slice(-4000).replace(/^.*/, '')
}

// `present` gives its state and usage. `jobs` has a function for each verb, which may return a result.
function openPipe(present, jobs) {
  const link = `${Date.now()}-${Math.random()}`
  let told = []
  let follower
  let isHeard = false
  let isClosed = false
  let isDue = false
  let sending = Promise.resolve()

  function send(more) {
    const taken = told.splice(0)
    return new Promise((resolve) => {
      let reply = ''
      const socket = call('mod', { link, told: taken, ...present(), ...more })
      socket.setTimeout(30000, () => socket.destroy())
      socket.on('data', (piece) => (reply += piece))
      socket.on('close', () => {
        if (!reply.includes('taken')) told = [...taken, ...told].slice(-MOST_TOLD)
        resolve()
      })
    })
  }

  function inTurn(work) {
    sending = sending.then(work).catch(() => {})
  }

  function tell(event) {
    const last = told.at(-1)
    if (event?.type === 'words' && last?.type === 'words') last.text += event.text
    else if (event) told = [...told, { at: Date.now(), ...event }].slice(-MOST_TOLD)
    const isMidLine = event?.type === 'words' && !event.text.includes('\n')
    if (!isHeard || isDue || isMidLine) return
    isDue = true
    inTurn(() => {
      isDue = false
      return send()
    })
  }

  async function carryOut(job) {
    isHeard = true
    if (Date.now() > job.until && job.verb !== 'hello') return { result: 'late' }
    return { result: (await jobs[job.verb]?.(job)) ?? 'done' }
  }

  async function take(line) {
    const job = JSON.parse(line)
    const report = await carryOut(job).catch((error) => ({ result: 'failed', text: String(error) }))
    inTurn(() => send({ job: job.id, ...report }))
  }

  function follow() {
    if (isClosed) return
    let rest = ''
    follower = call('follow', { link })
    follower.on('data', (piece) => {
      const lines = (rest + piece).split('\n')
      rest = lines.pop()
      for (const line of lines) if (line !== 'wait') take(line).catch(() => {})
    })
    follower.on('close', () => {
      isHeard = false
      setTimeout(follow, 1000).unref()
    })
  }

  function close() {
    isClosed = true
    follower.destroy()
  }

  follow()
  return { tell, close }
}

'use strict';

/** The dashboard on a running session, with its controls. It also follows what other clients do to the session. */
class Live {
  static playingMs = 200;
  static pausedMs = 700;
  static speeds = [1, 10, 60, 300, 1800];

  cursor = '';
  playing = false;
  /** Calls that change or read the session wait for each other, so that pieces of history arrive in order. */
  turn = Promise.resolve();

  constructor() {
    this.dashboard = new Dashboard();
    this.status = new Status();
    this.playButton = button('Play', () => this.play(!this.playing), {class: 'primary', id: 'play'});
    this.stepButton = button('Step', () => this.status.attempt(() => this.act('step', {})), {id: 'step', title: 'Advance by one monitor period'});
    this.speed = dropdown({name: 'speed', 'aria-label': 'Speed'}, Live.speeds.map(speed => [String(speed), `${speed}×`]), '60');
    this.dashboard.masthead.append(html('div', {class: 'controls'}, this.playButton, this.stepButton, this.speed,
      button('Reset', () => this.reset(), {id: 'reset'}),
      html('a', {href: 'api/v1/experiment', download: 'session.yaml', title: 'An experiment that replays this session'}, 'Export')));
    this.dashboard.top.append(this.status.element);

    const steering = new Steering(this);
    const overview = this.dashboard.tabs.get('Overview');
    overview.parts.push(steering);
    overview.element.prepend(steering.element);
    this.dashboard.onPoint = target => steering.point(target);
    this.dashboard.addTab('Designer', use => use(new Designer(this)));
  }

  inTurn(action) {
    const done = this.turn.then(action);
    this.turn = done.catch(() => {});
    return done;
  }

  /** Posts to the API, and shows the present that results. */
  act(route, body) {
    return this.inTurn(async () => {
      const answer = await callApi('POST', route, body);
      await this.refresh(true);
      return answer;
    });
  }

  async refresh(toPresent) {
    const history = await callApi('GET', `history?cursor=${encodeURIComponent(this.cursor)}`);
    const {dashboard} = this;
    this.cursor = history.cursor;
    if (!history.changed) return;
    const follows = toPresent || !history.continues || dashboard.time >= dashboard.run.end;
    if (!history.continues) Object.assign(dashboard, {run: new Run(), focus: null, span: null});
    const run = dashboard.run.extend(history);
    const ended = run.end >= run.setup.duration_s;
    this.playButton.disabled = this.stepButton.disabled = ended;
    if (ended) this.play(false);
    if (ended || this.ended) this.status.say(ended && 'The experiment has reached its end. Export it, or reset; --set duration=24h gives a longer one.', 'warn');
    this.ended = ended;
    dashboard.set(follows ? {time: run.end} : {});
    document.body.dataset.ready = 'true';
  }

  play(playing) {
    this.playing = playing && !this.playButton.disabled;
    setChildren(this.playButton, this.playing ? 'Pause' : 'Play');
    if (this.playing) this.dashboard.seek(Infinity);
  }

  reset() {
    if (!confirm('Go back to time 0? What was done in this session is lost, unless it has been exported.')) return;
    this.play(false);
    this.status.attempt(() => this.act('reset', {}));
  }

  async tick() {
    const began = performance.now();
    try {
      await this.inTurn(async () => {
        if (this.playing) await callApi('POST', 'step', {seconds: Number(this.speed.value) * Live.playingMs / 1000});
        await this.refresh(false);
      });
      if (this.unreachable) this.status.say('');
      this.unreachable = false;
    } catch (error) {
      this.unreachable = !this.playing;
      this.play(false);
      this.status.say(error.message, 'bad');
    }
    setTimeout(() => this.tick(), Math.max(20, (this.playing ? Live.playingMs : Live.pausedMs) - (performance.now() - began)));
  }
}

window.live = new Live();
window.dashboard = live.dashboard;
live.tick();

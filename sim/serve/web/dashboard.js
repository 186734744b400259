'use strict';

/**
 * The dashboard of a report and of a live session. It holds what is being looked at: the run, the time, the
 * application in focus, and the span that charts show. A part has an `element`, and `draw(dashboard)`.
 */
class Dashboard {
  run = null;
  time = 0;
  focus = null;
  span = null;
  /** Told of the {site}, {link} or {operator} that the user clicks on. */
  onPoint = () => {};
  tabs = new Map();

  constructor() {
    this.title = html('h1');
    this.nav = html('nav', {'aria-label': 'Views'});
    this.masthead = masthead(this.title, this.nav);
    this.timeBar = new TimeBar(this);
    this.top = html('div', {class: 'top'}, this.masthead, this.timeBar.element);
    this.main = html('main');
    this.footer = html('footer', {class: 'note'});
    document.body.append(this.top, this.main, this.footer);

    const chart = name => new TimeChart(this, timeCharts[name]);
    this.addTab('Overview', use => [use(new Verdict()),
      html('div', {class: 'overview'},
        html('div', {class: 'column'}, use(new SiteMap(this)), use(new RunningApplications(this))),
        use(new Dataflow(this)),
        html('div', {class: 'column'}, ['throughput', 'latency', 'backlog', 'cpu'].map(name => use(chart(name)))),
        use(new RecentDecisions()), use(chart('links')), use(chart('memory')))]);
    this.addTab('Applications', use => [use(new AllApplications(this)),
      html('div', {class: 'tiles'}, ['throughput', 'latency', 'backlog'].map(name => use(chart(name))))]);
    this.addTab('Dataflow', use => use(new Dataflow(this)));
    this.addTab('Decisions', use => [use(new Adaptations(this)), use(new DecisionLog(this))]);
    this.addTab('Cost model', use => use(new Accuracy()));
    this.open('Overview');
  }

  /** `build(use)` gives the tab's content, passing each part through `use`. */
  addTab(name, build) {
    const parts = [];
    const element = html('div', {class: 'tab', 'data-tab': name, hidden: true}, build(part => {
      parts.push(part);
      return part.element;
    }));
    this.tabs.set(name, {parts, element, button: this.nav.appendChild(button(name, () => this.open(name)))});
    this.main.append(element);
  }

  open(name) {
    for (const [other, tab] of this.tabs) {
      tab.element.hidden = other !== name;
      tab.button.setAttribute('aria-current', other === name);
    }
    this.set({tab: name});
  }

  seek(time) {
    // The slider rounds its greatest value.
    this.set({time: time > this.run.end * (1 - 1e-9) ? this.run.end : time});
  }

  set(changes) {
    Object.assign(this, changes);
    this.draw();
  }

  draw() {
    if (!this.run) return;
    const {setup, summary, thinned} = this.run;
    const {clustering, placement, adaptation} = setup.controller;
    document.title = `${setup.name} · mscsim`;
    setChildren(this.title, setup.name);
    setChildren(this.footer, `${summary.fidelity} fidelity · seed ${setup.seed} · clustering ${clustering} · placement ${placement} · adaptation ${adaptation}`,
      setup.warmup_s > 0 && ` · the first ${format.seconds(setup.warmup_s)} are left out of latency and SLA statistics`,
      thinned && ' · long time series are thinned here; the CSV files have every row');
    for (const part of [this.timeBar, ...this.tabs.get(this.tab).parts]) part.draw(this);
  }
}

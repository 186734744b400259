'use strict';

/** A form for every event that a live session takes. Clicking on a site, a link or an operator fills it in. */
class Steering {
  /** Each has its label, its fields, and the event that their values make. */
  static actions = new Map([
    ['fail', ['Fail a site or node', ['site', 'node'], ({site, node}) => ({fail: {site, node}})]],
    ['recover', ['Recover a site or node', ['site', 'node'], ({site, node}) => ({recover: {site, node}})]],
    ['fail_link', ['Fail a link', ['link'], ({link}) => ({fail: {link: JSON.parse(link)}})]],
    ['recover_link', ['Recover a link', ['link'], ({link}) => ({recover: {link: JSON.parse(link)}})]],
    ['set_bandwidth', ['Change a bandwidth', ['link', 'bandwidth'], ({link, bandwidth}) => ({set_bandwidth: {between: JSON.parse(link), bandwidth}})]],
    ['resize', ['Resize a site', ['site', 'nodes'], resize => ({resize})]],
    ['set_rate', ['Change a rate', ['application', 'operator', 'rate'], values => ({set_rate: values})]],
    ['move', ['Move an operator', ['application', 'operator', 'site', 'engine'], move => ({move})]],
    ['rescale', ['Rescale an operator', ['application', 'operator', 'parallelism'], rescale => ({rescale})]],
    ['replan', ['Plan an application again', ['application'], replan => ({replan})]],
    ['stop', ['Stop an application', ['application'], stop => ({stop})]],
  ]);

  constructor(live) {
    this.live = live;
    this.status = new Status();
    const redraw = () => this.draw(live.dashboard);
    const list = name => html('select', {name, onchange: redraw});
    const box = (name, placeholder) => html('input', {name, placeholder, size: 9});
    this.action = dropdown({name: 'action', 'aria-label': 'Action', onchange: redraw}, [...Steering.actions].map(([key, [label]]) => [key, label]));
    this.controls = {application: list('application'), operator: list('operator'), site: list('site'), engine: list('engine'), link: list('link'),
      node: box('node', 'all'), nodes: box('nodes', 'count'), rate: box('rate', 'records/s'), bandwidth: box('bandwidth', '10Mbps'), parallelism: box('parallelism', 'replicas')};
    this.fields = Object.entries(this.controls).map(([name, control]) => [name, field(name, control)]);
    this.element = html('form', {class: 'card steering', onsubmit: event => this.apply(event)},
      html('h2', {}, 'Steer'), this.action, this.fields.map(([, element]) => element), html('button', {class: 'primary'}, 'Apply now'), this.status.element);
    this.inputs = new Map();
  }

  draw({run}) {
    const [, names] = Steering.actions.get(this.action.value);
    const {application, operator, site, engine, link} = this.controls;
    for (const [name, element] of this.fields) element.hidden = !names.includes(name) || (name === 'engine' && run.setup.engines.length < 2);
    const stopping = this.action.value === 'stop';
    setOptions(application, run.submitted().filter(app => app.stop > run.end && (stopping || app.start <= run.end)).map(app => app.name));
    setOptions(site, run.setup.sites.map(({name}) => name));
    setOptions(engine, [['', 'unchanged'], ...run.setup.engines]);
    setOptions(link, run.setup.links.map(({a, b}) => [JSON.stringify([a, b]), `${a} – ${b}`]));
    if (!names.includes('operator')) return;
    if (this.run !== run) this.inputs.clear();
    this.run = run;
    if (application.value && !this.inputs.has(application.value)) this.status.attempt(() => this.learnOperators(application.value));
    const operators = this.inputs.get(application.value) ?? [];
    setOptions(operator, operators.filter(([, op]) => this.action.value !== 'set_rate' || op.inputs.length === 0).map(([id]) => id), this.wanted);
    if (operators.length) this.wanted = undefined;
  }

  async learnOperators(name) {
    this.inputs.set(name, []);
    const {applications} = await callApi('GET', 'metrics');
    for (const [other, {operators}] of Object.entries(applications)) this.inputs.set(other, Object.entries(operators));
    this.draw(this.live.dashboard);
  }

  point({site, link, operator}) {
    const [, names] = Steering.actions.get(this.action.value);
    if (!names.includes(site ? 'site' : link ? 'link' : 'operator')) this.action.value = site ? 'fail' : link ? 'fail_link' : 'move';
    if (site) this.controls.site.value = site.name;
    if (link) this.controls.link.value = JSON.stringify([link.a, link.b]);
    if (operator) {
      this.controls.application.value = operator.applications[0];
      this.wanted = operator.label;
    }
    this.draw(this.live.dashboard);
  }

  apply(submission) {
    submission.preventDefault();
    const [label, names, eventOf] = Steering.actions.get(this.action.value);
    const given = names.map(name => this.controls[name]).filter(control => control.value !== '');
    const values = Object.fromEntries(given.map(control => [control.name, control.matches('input') ? typedValue(control.value) : control.value]));
    this.status.attempt(async () => {
      if (names.includes('link') && !values.link) throw new Error('This platform has no link.');
      const {decisions, time_s: time} = await this.live.act('events', eventOf(values));
      const warning = decisions.find(decision => decision.kind === 'warning');
      this.status.say(warning?.detail ?? `${label}: done at ${this.live.dashboard.run.clock(time)}.`, warning ? 'warn' : 'good');
    });
  }
}

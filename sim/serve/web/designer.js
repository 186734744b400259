'use strict';

/** Draws a workflow, or takes a pasted job plan, and deploys it in the live session. */
class Designer {
  static mostDrawn = 400;

  constructor(live) {
    this.live = live;
    this.selected = null;
    this.status = new Status();
    this.draft = new Draft(() => {
      this.plans.clear();
      this.draw(live.dashboard);
    });
    this.inspector = new Inspector(this);
    this.plans = new Plans(this);
    this.canvas = new GraphCanvas({label: 'Workflow', direction: 'LR', onConnect: (from, to) => this.connect(from, to),
      onPick: ({node, edge}) => this.select(node ? this.draft.operator(node.id) : edge && this.draft.edge(edge.from, edge.to))});
    this.optimizer = html('select', {name: 'optimizer'});
    this.undo = button('Undo', () => this.draft.undo());
    this.dialog = this.pasteDialog();
    const tools = [button('Add source', () => this.addSource()), button('Add operator', () => this.addOperator()),
      button('Paste a job plan…', () => this.dialog.showModal()), this.undo, button('Clear', () => this.draft.replace({})),
      button('Save', () => this.download()), html('span', {class: 'gap'}), field('Optimizer', this.optimizer),
      button('Deploy', () => this.deploy(this.optimizer.value), {class: 'primary', id: 'deploy'})];
    this.element = html('div', {class: 'designer'},
      card('Workflow', {id: 'workflow', tools}, this.canvas.element, this.status.element), this.inspector.element, this.plans.element, this.dialog);
  }

  select(item) {
    // A field that is being edited keeps its text only if it loses the keyboard before it is replaced.
    if (this.inspector.element.contains(document.activeElement)) document.activeElement.blur();
    this.selected = item ?? null;
    this.draw(this.live.dashboard);
  }

  addSource() {
    this.select(this.draft.operator(this.draft.add('source', {rate: 1000, record_size: '1kB'})));
  }

  /** It reads the selected operator, and at 1,000 records/s takes a fifth of a node. */
  addOperator() {
    const cost = Number((this.live.dashboard.run.setup.capacity / 5000).toPrecision(2));
    this.select(this.draft.operator(this.draft.add('operator', {cost}, this.selected?.id)));
  }

  connect(from, to) {
    this.status.attempt(() => this.draft.connect(from, to));
    this.inspector.draw(this.selected, this.live.dashboard.run.setup, true);
  }

  pasteDialog() {
    const text = html('textarea', {name: 'plan', rows: 16, spellcheck: 'false', 'aria-label': 'Job plan'});
    const status = new Status();
    const load = () => status.attempt(async () => {
      const {graph, warnings} = await callApi('POST', 'import', text.value);
      this.dialog.close();
      this.draft.replace(graph);
      this.canvas.fit();
      this.status.say([`Imported ${format.count(graph.operators.length, 'operator')}.`, ...warnings.map(warning => warning.replace('give them under \'overrides\'', 'select an operator to correct them'))]
        .join('\n'), warnings.length ? 'warn' : 'good');
    });
    return html('dialog', {}, html('h2', {}, 'Paste a job plan'),
      note('A Flink plan, a Kafka Streams describe(), a Storm Flux file, DOT, or a graph in mscsim\'s YAML or JSON.'), text, status.element,
      html('footer', {}, button('Cancel', () => this.dialog.close()), button('Import', load, {class: 'primary'})));
  }

  /** As a graph file, which experiments can name and this page can paste. */
  download() {
    const {name, nominal, operators, edges} = this.draft.application;
    const href = URL.createObjectURL(new Blob([JSON.stringify({version: 1, name, nominal, operators, edges}, null, 2)], {type: 'application/json'}));
    html('a', {href, download: `${name}.json`}).click();
    URL.revokeObjectURL(href);
  }

  deploy(placement) {
    return this.status.attempt(async () => {
      const {name} = this.draft.application;
      const {decisions} = await this.live.act('applications', {...this.draft.application, placement});
      const wait = decisions.find(decision => decision.kind === 'wait' && decision.application === name);
      this.plans.clear();
      this.status.say([wait ? `${name} is submitted, and waits: ${wait.detail} ` : `${name} is deployed by ${placement}. It starts once its nodes have booted. `,
        button('Watch it', () => {
          this.live.dashboard.focus = name;
          this.live.dashboard.open('Overview');
          this.live.play(true);
        })], wait ? 'warn' : 'good');
    });
  }

  static caption(op, isSource) {
    const rate = typeof op.rate === 'number' ? format.rate(op.rate) : typeof op.rate === 'string' ? op.rate : 'varying rate';
    const load = !isSource ? `cost ${op.cost ?? 0}` : op.rate === undefined ? 'no input or rate' : rate;
    return op.site ? `${load} · ${op.site}` : load;
  }

  draw({run}) {
    const {operators, edges} = this.draft;
    if (![...operators, ...edges].includes(this.selected)) this.selected = null;
    setOptions(this.optimizer, run.setup.placements, this.optimizer.value || run.setup.controller.placement);
    this.plans.offer(run.setup);
    this.undo.disabled = this.draft.earlier.length === 0;
    const drawable = operators.length <= Designer.mostDrawn;
    this.canvas.hint(operators.length === 0 ? 'Add a source and then operators, or paste a job plan.'
      : !drawable && `${format.whole(operators.length)} operators are too many to draw, but can be planned and deployed.`);
    const fed = new Set(edges.map(edge => edge.to));
    const picked = item => item === this.selected ? 'picked' : '';
    this.canvas.draw(
      drawable ? operators.map(op => ({id: op.id, label: op.id, caption: Designer.caption(op, !fed.has(op.id)), tip: op.id,
        classes: `${picked(op)} ${fed.has(op.id) ? '' : op.rate === undefined ? 'down' : 'source'}`})) : [],
      drawable ? edges.map(edge => ({from: edge.from, to: edge.to, classes: `${picked(edge)} ${edge.buffered ? 'crossing' : ''}`})) : []);
    this.inspector.draw(this.selected, run.setup);
  }
}

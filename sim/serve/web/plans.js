'use strict';

/** The physical plans that several optimizers would give the draft now, side by side. */
class Plans {
  constructor(designer) {
    this.designer = designer;
    this.choices = html('div', {class: 'choices'});
    this.list = html('div', {class: 'plans'});
    this.element = card('Physical plans', {id: 'plans', tools: button('Compare plans', () => designer.status.attempt(() => this.compare()), {class: 'primary'})},
      this.choices, this.list);
    this.clear();
  }

  offer({placements, controller}) {
    if (this.choices.children.length) return;
    const ticked = [controller.placement, 'greedy', 'round-robin'];
    setChildren(this.choices, placements.map(name => html('label', {}, html('input', {type: 'checkbox', value: name, checked: ticked.includes(name)}), name)));
  }

  clear() {
    this.asked = null;
    setChildren(this.list, note('Tick some optimizers, and compare where each would run this workflow beside what is running now.'));
  }

  async compare() {
    const application = structuredClone(this.designer.draft.application);
    const algorithms = [...this.choices.querySelectorAll(':checked')].map(box => box.value);
    if (algorithms.length === 0) throw new Error('Tick at least one optimizer.');
    this.asked = application;
    const plans = [];
    try {
      for (const algorithm of algorithms) {
        setChildren(this.list, note(`Planning with ${algorithm}…`));
        plans.push(await callApi('POST', `preview?algorithm=${encodeURIComponent(algorithm)}`, application));
        if (this.asked !== application) return;
      }
    } catch (error) {
      this.clear();
      throw error;
    }
    const cheapest = Math.min(...plans.filter(plan => plan.feasible).map(plan => plan.cost));
    setChildren(this.list, plans.map(plan => this.planCard(plan, application, cheapest)));
  }

  planCard(plan, application, cheapest) {
    const {algorithm, costs} = plan;
    const attributes = {class: 'plan', 'data-algorithm': algorithm};
    if (!plan.feasible) return card(algorithm, {...attributes, tools: badge('no plan', 'bad')}, note(plan.obstacle));
    const best = plan.cost <= cheapest * (1 + 1e-9) + 1e-12;
    const tools = [plan.overloaded && badge('overloaded', 'bad'), best && badge('cheapest', 'good'),
      button('Deploy', () => this.designer.deploy(algorithm))];
    return card(algorithm, {...attributes, tools}, this.picture(plan, application), facts([
      ['Cost', format.number(plan.cost)], ['Between sites', format.byteRate(costs.communication)], ['Nodes', format.number(costs.cpu)],
      ['Latency', format.seconds(costs.processing_latency + costs.network_latency)], ['Unserved', format.percent(costs.throughput)],
      ['Search', `${format.count(plan.examined, 'plan')}, ${format.seconds(plan.seconds)}`]]));
  }

  picture(plan, {name, operators, edges}) {
    if (operators.length > Dataflow.mostOperators) return note(`${format.whole(operators.length)} operators are too many to draw.`);
    const {run} = this.designer.live.dashboard;
    const running = run.operatorsAt(run.end);
    const placed = new Map(operators.map(({id}) => {
      const op = plan.placement[`${name}/${id}`];
      return [id, {replicas: op.replicas ?? [{...op, share: 1}], users: 1 + (running.get(op.merged_id)?.applications.length ?? 0)}];
    }));
    const placeOf = replica => run.setup.engines.length > 1 ? `${replica.site} · ${replica.engine}` : replica.site;
    const canvas = new GraphCanvas({label: `The plan of ${plan.algorithm}`});
    canvas.draw([...placed].map(([id, {replicas, users}]) => ({id, label: id, users, replicas: replicas.length,
      stripes: stripesOf(replicas, replica => replica.site, site => run.siteColour(site)),
      caption: [...new Set(replicas.map(placeOf))].join(' + '), tip: replicas.map(replica => replica.node).join(', ')})),
    edges.map(({from, to}) => ({from, to,
      classes: new Set([from, to].flatMap(id => placed.get(id).replicas.map(replica => replica.site))).size > 1 ? 'crossing' : ''})));
    return canvas.element;
  }
}

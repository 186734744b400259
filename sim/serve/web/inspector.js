'use strict';

/** The designer's form for what is selected: an operator, an edge, or else the application. */
class Inspector {
  constructor(designer) {
    this.designer = designer;
    this.draft = designer.draft;
    this.element = html('section', {class: 'card inspector'});
  }

  /** Redrawing would take the keyboard from a field, so it is done only when the selection changes, or if `forced`. */
  draw(selected, setup, forced) {
    const subject = selected ?? this.draft.application;
    if (subject === this.drawn && !forced) return;
    this.drawn = subject;
    const [title, ...content] = !selected ? this.application(subject) : 'id' in selected ? this.operator(selected, setup) : this.edge(selected);
    setChildren(this.element, html('header', {}, html('h2', {}, title)), html('div', {class: 'form'}, content));
  }

  box(label, name, value, placeholder, change) {
    const text = typeof value === 'object' ? JSON.stringify(value) : value;
    return field(label, html('input', {name, placeholder, value: text, onchange: ({target}) => this.designer.status.attempt(() => change(target.value))}));
  }

  quantity(owner, key, label, placeholder) {
    const marked = owner.assumed?.includes(key) ? `${label} (assumed)` : label;
    return this.box(marked, key, owner[key], placeholder, text => this.draft.set(owner, key, typedValue(text)));
  }

  choice(owner, key, label, options, read = text => text) {
    const onchange = ({target}) => this.draft.set(owner, key, read(target.value));
    return field(label, dropdown({name: key, onchange}, options, String(owner[key] ?? '')));
  }

  application(application) {
    const promise = (key, label, placeholder) => this.box(label, key, application.sla?.[key], placeholder, text => this.draft.set(application.sla ??= {}, key, typedValue(text)));
    return ['Application', this.box('Name', 'name', application.name, '', text => this.draft.set(application, 'name', text.trim())),
      this.quantity(application, 'stop', 'Stop at', 'never'),
      promise('latency', 'SLA: latency', 'none, or 2s'), promise('throughput', 'SLA: records/s', 'none'),
      note('Select an operator or an edge to edit it. To connect two operators, drag from the dot of one to the other.')];
  }

  operator(op, setup) {
    const {draft, designer} = this;
    const inputs = draft.edges.filter(edge => edge.to === op.id).map(edge => edge.from);
    const others = draft.operators.map(other => other.id).filter(id => id !== op.id && !inputs.includes(id));
    const pin = names => [['', 'any'], ...names];
    return [inputs.length ? 'Operator' : 'Source',
      this.box('Id', 'id', op.id, '', text => {
        if (text.trim() !== op.id) draft.rename(op.id, text.trim());
      }),
      this.box('Function', 'function', op.function, 'its id', text => draft.set(op, 'function', text.trim())),
      inputs.length === 0 && [this.quantity(op, 'rate', 'Records/s', '1000'), this.choice(op, 'arrivals', 'Arrivals', [['', 'regular'], 'poisson'])],
      this.quantity(op, 'cost', 'Work a record', '0'), this.quantity(op, 'selectivity', 'Selectivity', '1'),
      this.quantity(op, 'record_size', 'Record size', inputs.length ? 'its input\'s' : '1kB'), this.quantity(op, 'state', 'State', '0, or 50MB'),
      this.quantity(op, 'parallelism', 'Replicas', 'as needed'), this.quantity(op, 'max_replicas', 'Most replicas', 'no limit'),
      this.choice(op, 'site', 'Site', pin(setup.sites.map(site => site.name))), this.choice(op, 'engine', 'Engine', pin(setup.engines)),
      this.quantity(op, 'params', 'Params', '{"type": "tanker"}'), this.choice(op, 'share', 'May be shared', [['', 'yes'], ['false', 'no']], typedValue),
      field('Add an input', dropdown({name: 'input', onchange: ({target}) => designer.connect(target.value, op.id)}, [['', 'choose…'], ...others])),
      button('Delete', () => draft.remove(op.id), {class: 'danger'}),
      note(`A node does ${setup.capacity.toLocaleString('en')} work units a second.`)];
  }

  edge(edge) {
    return [`${edge.from} → ${edge.to}`,
      this.choice(edge, 'buffered', 'Through a broker', [['', 'no'], ['true', 'yes']], typedValue),
      this.quantity(edge, 'record_size', 'Record size', 'the producer\'s'), this.quantity(edge, 'keys', 'Key skew', '{"count": 100, "zipf": 1}'),
      button('Delete', () => this.draft.disconnect(edge), {class: 'danger'})];
  }
}

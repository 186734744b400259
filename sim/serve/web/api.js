'use strict';

/** Calls the session's API. A body that is not text is sent as JSON. Throws the server's own message. */
async function callApi(method, route, body) {
  let response;
  try {
    response = await fetch(`api/v1/${route}`, {method, body: typeof body === 'object' ? JSON.stringify(body) : body});
  } catch {
    throw new Error('The server does not answer. Is mscsim serve still running?');
  }
  const answer = await response.json();
  // A place in JSON that this page wrote means nothing to the user.
  if (!response.ok) throw new Error(typeof body === 'object' ? answer.error.replace(/^\w+:\d+:\d+: /, '') : answer.error);
  return answer;
}

/** A line that tells how the last action went. */
class Status {
  element = html('p', {class: 'message', role: 'status', hidden: true});

  say(text, tone = 'good') {
    this.element.hidden = !text;
    this.element.className = `message ${tone}`;
    setChildren(this.element, text);
  }

  async attempt(action) {
    this.say('');
    try {
      await action();
    } catch (error) {
      this.say(error.message, 'bad');
    }
  }
}

/** What the user typed, as a number, list or map if it is one in JSON. Otherwise it is text, such as "10MB". */
function typedValue(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text.trim();
  }
}

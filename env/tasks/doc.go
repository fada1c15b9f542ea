// Package tasks simulates the task model, in which a policy chooses a place for each task
// of each user: the user's device, or a site. Nothing is reserved. A task takes one core at
// its place once its parents have ended and its data has come, and no core idles while a
// task is ready for it. docs/tasks.md has the whole model.
//
// The scenario is an [env.Scenario] whose settings have the model "tasks". Its users, their
// outcomes and the scores are those of package env.
//
// Places are numbered as actions: 0 is the [Device], and s + 1 is site s. A [Policy] gives the
// action for the task that a [State] shows. [Evaluate] scores it, [Log] lists what came of it,
// and an [Env] lets a learner take the steps itself.
package tasks

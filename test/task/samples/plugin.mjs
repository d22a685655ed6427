throw new Error('loading a task must not run its plugins');

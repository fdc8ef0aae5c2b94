project: brackenfield

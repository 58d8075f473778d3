from hardwon_plugins.leads.drafts import draft as draft, skip as skip
from hardwon_plugins.leads.finder import LeadFinder as LeadFinder
from hardwon_plugins.leads.instructions import learning_prompt as learning_prompt
